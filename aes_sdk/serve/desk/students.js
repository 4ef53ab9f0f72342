// Who wrote what: versions of a student's work, giving an essay to a student, and merging two.

import { call } from "./api.js";
import { classPath, complain, forgetSteps, opened, sendUnsent, show, tell } from "./state.js";
import { action, ask, field, nameOf, tags } from "./ui.js";

const { details, div, option, summary } = tags;
const NEW_STUDENT = "new";

const newestVersions = Vue.computed(() => new Map(opened().essays.map((row) => [row.student, row.hand_in]))); // The rows are in that order.

/** Such as "Version 2 of 2", or "" if the student has handed in only once. @param {EssayRow} row */
export function versionOf(row) {
  const newest = newestVersions.value.get(row.student) ?? 1;
  return newest > 1 ? `Version ${row.hand_in} of ${newest}` : "";
}

export const Authorship = Vue.defineComponent((/** @type {{ row: EssayRow }} */ props) => {
  const choice = Vue.reactive({ student: "" });
  const chosen = () => opened().students.find((student) => String(student.number) === choice.student);

  /** @param {string} method @param {string} path @param {object} body @param {string} done */
  async function send(method, path, body, done) {
    choice.student = "";
    await sendUnsent();
    await call(method, classPath(path), body).then((room) => {
      forgetSteps();
      show(room);
      tell(done);
    }, complain);
  }

  function give() {
    const [{ number, version }, student] = [props.row, chosen()];
    const done = `The essay now belongs to ${student ? nameOf(student) : "a new student"}.`;
    send("PUT", `/essays/${number}/student`, { student: student?.number ?? null, version }, done);
  }

  async function merge() {
    const [source, target] = [props.row, chosen()];
    const text = `All work of ${nameOf(source)} becomes that of ${target && nameOf(target)}, who gets one grade. Undo does not part them again.`;
    if (!target || !(await ask("Are these the same student?", text, "Merge them"))) return;
    send("POST", `/students/${source.student}/merge`, { into: target.number }, "The two students are now one.");
  }

  return () => details(
    summary("Give this essay to another student, or merge two students"),
    div(
      { class: "fields" },
      field("The other student", choice, "student", { tag: "select" },
        option({ value: "" }, "Choose a student"),
        opened().students.filter((student) => student.number !== props.row.student).map((student) => option({ value: student.number }, nameOf(student))),
        option({ value: NEW_STUDENT }, "A student who is not listed")),
      action("Give them this essay", give, { disabled: !choice.student }),
      action("Merge the two students", merge, { disabled: !chosen() }),
    ),
  );
}, { props: ["row"] });
