// Who wrote what: versions of a student's work, giving an essay to a student, and merging two.

import { call } from "./api.js";
import { classPath, complain, forgetSteps, opened, sendUnsent, show, tell } from "./state.js";
import { ask, field, nameOf, tags } from "./ui.js";

const { optgroup, option, p } = tags;
const [NEW_STUDENT, GIVE, MERGE] = ["new", "Give them this essay", "Merge the two students"];

// Each student's essays, the oldest first. A blank stands for nothing handed in.
export const work = Vue.computed(() => {
  const rows = new Map(opened().students.map(({ number }) => [number, /** @type {EssayRow[]} */ ([])]));
  for (const row of opened().essays) rows.get(row.student)?.push(row);
  return rows;
});
/** @param {ClassStudent} student */
export const hasWork = (student) => (work.value.get(student.number) ?? []).some((row) => row.status !== "blank");

/** Such as "Version 2 of 2", or "" if the student has handed in only once. @param {EssayRow} row */
export function versionOf(row) {
  const newest = work.value.get(row.student)?.at(-1)?.hand_in ?? 1;
  return newest > 1 ? `Version ${row.hand_in} of ${newest}` : "";
}

/** @param {string} method @param {string} path @param {object} body @param {string} done */
async function send(method, path, body, done) {
  await call(method, classPath(path), body).then((room) => {
    forgetSteps();
    show(room);
    tell(done);
  }, complain);
}

/** Ask whose essay this is. Those who have handed in nothing are the likeliest, and are listed first. @param {EssayRow} row */
export async function reassign(row) {
  const choice = Vue.reactive({ student: "" });
  const others = opened().students.filter((student) => student.number !== row.student);
  /** @param {string} label @param {ClassStudent[]} students */
  const group = (label, students) => students.length > 0 && optgroup({ label }, students.map((student) => option({ value: student.number }, nameOf(student))));
  const answer = await ask(`Whose is ${row.came_as || `the essay of ${nameOf(row)}`}?`, [
    field("The other student", choice, "student", { tag: "select", required: true },
      option({ value: "" }, "Choose a student"),
      group("Handed in nothing", others.filter((student) => !hasWork(student))),
      group("Handed in work", others.filter(hasWork)),
      option({ value: NEW_STUDENT }, "A student who is not listed")),
    p({ class: "quiet" }, `Merge if they and ${nameOf(row)} are one person. All their work then gets one grade, and Undo does not part them again.`),
  ], GIVE, MERGE);
  if (!answer) return;
  await sendUnsent();
  const student = others.find((other) => String(other.number) === choice.student);
  if (answer === MERGE && student) return send("POST", `/students/${row.student}/merge`, { into: student.number }, "The two students are now one.");
  const done = `The essay now belongs to ${student ? nameOf(student) : "a new student"}.`;
  await send("PUT", `/essays/${row.number}/student`, { student: student?.number ?? null, version: row.version }, done);
}
