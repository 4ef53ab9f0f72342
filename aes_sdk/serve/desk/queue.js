// How the class is filtered and sorted, and the row of essays that a review goes through.

import { opened, pointsOf } from "./state.js";
import { session } from "./storage.js";
import { versionOf } from "./students.js";
import { firstIf, isYours } from "./ui.js";

const URGENCY = ["concern", "review", "unreadable", "draft", "waiting", "blank"];

/** A copy may turn up after the grade was given. @param {EssayRow} row */
function urgency({ status, copies }) {
  const index = URGENCY.indexOf(copies.length && status !== "concern" ? "review" : status);
  return index < 0 ? URGENCY.length : index;
}
/** @param {EssayRow} row */
export const hasConcern = (row) => row.concerns.length > 0;
/** @param {EssayRow} row */
const hasScore = (row) => row.score !== null;
/** @param {EssayRow} row */
function gradeOf({ score }) {
  const [line] = opened().settings.rubric;
  return score === null ? 0 : line.name ? Number(score) : pointsOf(score, line);
}

/** @type {Record<string, [string, (row: EssayRow) => boolean]>} */
export const FILTERS = {
  all: ["Everyone", () => true],
  review: ["Needs your review", (row) => ["concern", "review"].includes(row.status)],
  draft: ["Suggested", (row) => row.status === "draft"],
  yours: ["Graded or accepted by you", isYours],
  none: ["No grade", (row) => !hasScore(row)],
  copies: ["Copies", (row) => row.copies.length > 0],
  versions: ["Several versions", (row) => Boolean(versionOf(row))],
};
// The service gives the rows by name.
/** @type {Record<string, [string, (x: EssayRow, y: EssayRow) => number]>} */
export const ORDERS = {
  urgency: ["Flagged and least sure first", (x, y) => urgency(x) - urgency(y) || (x.confidence ?? 0) - (y.confidence ?? 0)],
  name: ["By name", () => 0],
  highest: ["Highest grade first", (x, y) => firstIf(hasScore)(x, y) || gradeOf(y) - gradeOf(x)],
  lowest: ["Lowest grade first", (x, y) => firstIf(hasScore)(x, y) || gradeOf(x) - gradeOf(y)],
};

/** Concerns come first in any order. @param {EssayRow[]} rows */
export const sorted = (rows, order = "urgency") => rows.toSorted((x, y) => firstIf(hasConcern)(x, y) || ORDERS[order][1](x, y));
export const toCheck = () => sorted(opened().essays.filter((row) => ["concern", "review", "draft"].includes(row.status)));

const key = () => `aes-queue:${opened().id}`;

/** The row stays as it is now, so that "7 of 23" does not move as essays are decided. @param {EssayRow[]} rows */
export function startReview(rows) {
  session[key()] = JSON.stringify(rows.map((row) => row.number));
}

/** The numbers of the essays in the review that has this one. @param {number} number @returns {number[]} */
export function queueWith(number) {
  const stored = () => JSON.parse(session[key()] ?? "[]");
  if (!stored().includes(number)) startReview(toCheck().some((row) => row.number === number) ? toCheck() : opened().essays);
  const present = new Set(opened().essays.map((row) => row.number));
  return stored().filter((/** @type {number} */ other) => present.has(other));
}
