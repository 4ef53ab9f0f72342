// The rubric as a grid: criteria down, levels across, and points and a description in each cell.

import { action, field, tags, tick } from "./ui.js";

const { div, input, option, p, span, strong, textarea } = tags;
const STEPS = { 1: "Whole points", 0.5: "Half points", 0.25: "Quarter points" };
const MOST_SCORES = 6; // A finer scale has cells only for its ends and for what is described.
const NUMBER = { type: "number", step: "any" };

/** @param {number} number */
export const rounded = (number) => Number(number.toFixed(6));
/** @param {string} name @param {number | string} points @returns {Cell} */
const newCell = (name, points) => ({ name, points, text: "" });
/** @param {Cell[]} cells @returns {Row} */
const newRow = (cells) => ({ name: "", weight: 1, step: 1, cells });
/** @param {Row} row */
const isNamed = (row) => row.cells.some((cell) => cell.name.trim());
/** A level without points counts its place. @param {Row} row */
const pointsOf = (row) => row.cells.map((cell, index) => (cell.points === "" ? index + 1 : Number(cell.points)));
/** @param {Row[]} rows */
const sumOf = (rows) => rounded(rows.reduce((sum, row) => sum + Number(row.weight) * Math.max(...pointsOf(row)), 0));

/** @param {{ min: number, max: number, step: number }} scale */
function scoresOf({ min, max, step }) {
  const length = Math.round((max - min) / step) + 1;
  return length > MOST_SCORES || !(length > 1) ? [min, max] : Array.from({ length }, (_, index) => rounded(min + index * step));
}

/** @param {Line} line @returns {Row} */
function rowOf(line) {
  const { id, name, weight, step, levels, level_ids, points, descriptions } = line;
  const scores = [...new Set([...scoresOf(line), ...Object.keys(descriptions).map(Number)])].sort((x, y) => x - y);
  const cells = levels.length
    ? levels.map((level, index) => ({ id: level_ids[index], name: level, points: points[index] ?? "", text: descriptions[level] ?? "" }))
    : scores.map((score) => ({ name: "", points: score, text: descriptions[score] ?? "" }));
  return { id, name, weight, step: levels.length ? 1 : step, cells };
}

/** A total that was set by "out of" is stored as weights such as 1.0417. These are whole again. @param {Row[]} rows */
function withPlainWeights(rows) {
  const weights = rows.map((row) => Number(row.weight));
  const isWhole = (/** @type {number} */ factor) => weights.every((weight) => Number.isInteger(rounded(weight * factor)));
  const factor = Array.from({ length: 100 }, (_, index) => (index + 1) / Math.min(...weights)).find(isWhole);
  if (isWhole(100) || !factor) return { rows, outOf: "" };
  return { rows: rows.map((row, index) => ({ ...row, weight: rounded(weights[index] * factor) })), outOf: sumOf(rows) };
}

/** The form for a rubric, with a start for each of the other kinds. `named` is the platform's scale. @param {Line[]} rubric @param {string[]} named @returns {Grid} */
export function gridOf(rubric, named = []) {
  const [[first], rows] = [rubric, rubric.map(rowOf)];
  const kind = first?.name ? "criteria" : first?.levels.length ? "levels" : "points";
  const { min, max, step } = (kind === "points" && first) || { min: 1, max: 6, step: 1 };
  const blank = () => newRow([1, 2, 3, 4].map((points) => newCell("", points)));
  return {
    kind: !first && named.length ? "levels" : kind,
    range: { min, max, step },
    scores: kind === "points" && rows[0]?.cells.some((cell) => cell.text) ? rows[0] : newRow([]),
    levels: kind === "levels" ? rows[0] : newRow((named.length ? named : [..."FDCBA"]).map((name) => newCell(name, ""))),
    ...(kind === "criteria" ? withPlainWeights(rows) : { rows: [blank(), blank()], outOf: "" }),
    ownLevels: new Set(rows.map((row) => JSON.stringify(row.cells.map((cell) => cell.name)))).size > 1,
    renamed: {},
  };
}

/** A level keeps its marks under a new name, unless names have only changed places. @param {Row} row @param {Line} [saved] */
function levelIds({ cells }, saved) {
  const names = cells.map((cell) => cell.name.trim());
  const ids = cells.map((cell, index) => {
    const old = saved?.levels[saved.level_ids.indexOf(cell.id ?? "")];
    return [names[index], saved?.level_ids[saved.levels.indexOf(names[index])] ?? (old && !names.includes(old) && cell.id)];
  });
  return Object.fromEntries(ids.filter(([, id]) => id));
}

/** @param {Row} row @param {Line} [saved] */
function scaleOf(row, saved) {
  const [names, points, named] = [row.cells.map((cell) => cell.name.trim()), pointsOf(row), isNamed(row)];
  const descriptions = Object.fromEntries(row.cells.map((cell, index) => [named ? names[index] : points[index], cell.text]).filter(([, text]) => text));
  if (!named) return { scale: [Math.min(...points), Math.max(...points), Number(row.step)], descriptions };
  const hasPoints = row.cells.some((cell) => cell.points !== "");
  return { scale: hasPoints ? Object.fromEntries(names.map((name, index) => [name, points[index]])) : names, descriptions, level_ids: levelIds(row, saved) };
}

/** Typing over a criterion's name may rename it or replace it. Only the teacher knows which. @param {Row} row @param {Line[]} saved */
export const oldNameOf = (row, saved) => saved.find((line) => line.id === row.id && line.name !== row.name)?.name;

/** The rubric's part of a request for settings. @param {Grid} grid @param {Line[]} saved */
export function requestOf({ kind, range, scores, levels, rows, outOf, renamed }, saved) {
  if (kind === "points") return { descriptions: scaleOf(scores).descriptions, scale: `${range.min}:${range.max}:${range.step}` };
  if (kind === "levels") return scaleOf(levels, saved[0]);
  const criteria = rows.map((row) => {
    const line = saved.find(({ id }) => id === row.id);
    return { id: oldNameOf(row, saved) && !renamed[row.id ?? ""] ? null : line?.id, name: row.name, weight: Number(row.weight), ...scaleOf(row, line) };
  });
  return { criteria, out_of: outOf === "" ? null : Number(outOf) };
}

/** What the request could not tell the service: that two cells of a row would become one. @param {Grid} grid */
export function faultIn({ kind, scores, levels, rows }) {
  for (const row of { points: [scores], levels: [levels], criteria: rows }[kind]) {
    const keys = isNamed(row) ? row.cells.map((cell) => cell.name.trim()) : pointsOf(row).map(String);
    const twice = keys.find((key, index) => keys.indexOf(key) < index);
    if (twice !== undefined) return `${row.name || "The scale"} has two cells for “${twice}”. Change or remove one.`;
  }
  return "";
}

/** @param {Record<string, any>} object @param {string} key @param {string} name @param {Props} props */
const box = (object, key, name, props = {}, tag = input) =>
  tag({ value: object[key], "aria-label": name, dir: "auto", onInput: (event) => (object[key] = event.target.value), ...props });

/** @param {{ step: number | string }} scale */
const stepField = (scale) => field("In", scale, "step", { tag: "select" },
  Object.entries({ [scale.step]: `Steps of ${scale.step}`, ...STEPS }).map(([value, text]) => option({ value }, text)));

/** @param {Row[]} rows */
function addLevel(rows) {
  for (const { cells } of rows) {
    const last = cells.at(-1)?.points ?? "";
    cells.push(newCell("", last === "" ? "" : Number(last) + 1));
  }
}

/** A level's name and its button, for one row or for a whole column. @param {Row[]} rows @param {number} index @param {string} place */
function levelHead(rows, index, place, isRequired = isNamed(rows[0])) {
  /** @param {ControlEvent} event */
  const onInput = (event) => {
    for (const row of rows) row.cells[index].name = event.target.value;
  };
  return div(
    { class: "level" },
    box(rows[0].cells[index], "name", `Name of ${place}`, { onInput, required: isRequired, maxlength: 100, placeholder: "Level's name" }),
    rows[0].cells.length > 2 && action("×", () => rows.map((row) => row.cells.splice(index, 1)), { class: "plain remove", "aria-label": `Remove ${place}`, title: "Remove this level" }),
  );
}

/** @param {Row} row @param {string} of @param {(index: number, place: string) => Child} head */
function cellsOf(row, of, head) {
  const required = !isNamed(row) || row.cells.some((cell) => cell.points !== "");
  return row.cells.map((cell, index) => {
    const place = `level ${index + 1}${of}`;
    return div(
      { class: "cell" },
      head(index, place),
      div({ class: "worth" }, box(cell, "points", `Points of ${place}`, { ...NUMBER, required, placeholder: index + 1 }), span({ class: "quiet" }, "points")),
      box(cell, "text", `Description of ${place}`, { rows: 3, maxlength: 5000, placeholder: "What such work is like" }, textarea),
    );
  });
}

/** @param {Grid} grid */
function pointsEditor({ range, scores }) {
  const describe = () => scores.cells.length ? addLevel([scores]) : scores.cells.push(...scoresOf({ min: +range.min, max: +range.max, step: +range.step }).map((score) => newCell("", score)));
  return [
    div({ class: "fields" }, field("From", range, "min", { ...NUMBER, required: true }), field("To", range, "max", { ...NUMBER, required: true }), stepField(range)),
    scores.cells.length > 0 && div({ class: "grid" }, div({ class: "row" }, cellsOf(scores, "", () => null))),
    div({ class: "actions" }, action(scores.cells.length ? "Describe another score" : "Describe the scores", describe)),
  ];
}

/** @param {Grid} grid */
const levelsEditor = ({ levels }) => [
  p({ class: "quiet" }, "From the lowest to the highest. Give points if your gradebook takes numbers, such as 50 for F and 95 for A."),
  div({ class: "grid" }, div({ class: "row" }, cellsOf(levels, "", (index, place) => levelHead([levels], index, place, true)))),
  div({ class: "actions" }, action("Add a level", () => addLevel([levels]))),
];

/** @param {Grid} grid @param {Line[]} saved The criteria that have marks to lose. */
function criteriaEditor(grid, saved) {
  const { rows, ownLevels, outOf } = grid;
  const total = sumOf(rows);
  /** @param {Row} row @param {number} index */
  const criterion = (row, index) => div(
    { class: "row", role: "group", "aria-label": `Criterion ${index + 1}` },
    div(
      { class: "criterion" },
      box(row, "name", "Criterion", { required: true, maxlength: 200, placeholder: ["Ideas", "Organisation"][index] ?? "Criterion" }),
      div({ class: "fields" }, field("Weight", row, "weight", { ...NUMBER, min: 0.001, required: true }), !isNamed(row) && stepField(row)),
      row.id && oldNameOf(row, saved) && tick(`This is “${oldNameOf(row, saved)}” under a new name: keep its marks`, grid.renamed, row.id),
      div(
        { class: "row-actions" },
        total > 0 && span({ class: "quiet" }, `${Math.round((100 * sumOf([row])) / total)}%`),
        ownLevels && action("Add a level", () => addLevel([row]), { class: "plain", "aria-label": `Add a level to criterion ${index + 1}` }),
        index > 0 && action("Move up", () => rows.splice(index - 1, 2, row, rows[index - 1]), { class: "plain", "aria-label": `Move up criterion ${index + 1}` }),
        rows.length > 1 && action("Remove", () => rows.splice(index, 1), { class: "plain", "aria-label": `Remove criterion ${index + 1}` }),
      ),
    ),
    cellsOf(row, ` of criterion ${index + 1}`, (level, place) => (ownLevels ? levelHead([row], level, place) : null)),
  );
  const addRow = () => rows.push(newRow(rows[rows.length - 1].cells.map((cell) => newCell(cell.name, cell.points))));
  return [
    p({ class: "quiet" }, "Levels go from the lowest to the highest. Their names and descriptions are optional. Students see them on their page."),
    div(
      { class: "grid" },
      !ownLevels && div({ class: "row head" }, div({ class: "criterion" }, strong("Criteria")), rows[0].cells.map((_, index) => div({ class: "cell" }, levelHead(rows, index, `level ${index + 1}`)))),
      rows.map(criterion),
    ),
    div(
      { class: "actions" },
      action("Add a criterion", addRow),
      !ownLevels && [action("Add a level", () => addLevel(rows)), action("Give each criterion its own levels", () => (grid.ownLevels = true), { class: "plain" })],
      div(
        { class: "total" },
        span({ role: "status" }, "Total: ", strong(`${outOf || total} points`), outOf !== "" && Number(outOf) !== total && span({ class: "quiet" }, ` (scaled from ${total})`)),
        field("Out of", grid, "outOf", { ...NUMBER, min: 0.001, placeholder: total }),
      ),
    ),
  ];
}

/** @param {Grid} grid @param {Line[]} saved */
export const gridEditor = (grid, saved) => ({ points: pointsEditor, levels: levelsEditor, criteria: criteriaEditor })[grid.kind](grid, saved);
