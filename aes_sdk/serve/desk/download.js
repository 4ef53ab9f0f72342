// Handing the class back. Who gets nothing, and why, comes before the button.

import { updating } from "./agreement.js";
import { call, saveFile } from "./api.js";
import { lateWork } from "./essays.js";
import { classPath, complain, isReady, state, tell } from "./state.js";
import { action, busy, count, field, heading, link, problem, radio, tags, tick } from "./ui.js";

const { a, div, fieldset, h2, legend, li, option, p, span, strong, ul } = tags;
// Each one's name, what it is, and what to do with it.
const KINDS = {
  canvas: ["Grades for Canvas", "A file for the gradebook", "In Canvas's gradebook, choose Import."],
  "canvas-rubric": ["Rubric marks for Canvas", "Each criterion's mark", "Import it as rubric assessments on the assignment. The criteria must have the same names there."],
  "canvas-feedback": ["Comments for Canvas", "A file for each student", "On the assignment, choose Re-Upload Submissions."],
  moodle: ["Grades and comments for Moodle", "The grading worksheet, filled in", "On the assignment, choose Upload grading worksheet."],
  "moodle-feedback": ["Marked-up essays for Moodle", "A file for each student", "On the assignment, choose Upload multiple feedback files in a zip."],
  workbook: ["A workbook", "Every student's grade and comment, for Excel", "Those without a grade are in it too, with the reason."],
  pages: ["Pages to print", "A sheet for each student, with their essay marked up", "Open the file, and print it."],
};

export const Download = {
  setup() {
    const kinds = () => Object.keys(KINDS).filter((kind) => state.room.downloads.includes(kind));
    const own = Vue.reactive({ kind: kinds()[0], drafts: true, comments: true, overwrite: false, assignment: "" });
    const check = Vue.shallowRef(null);
    const assignments = Vue.shallowRef([]);
    const saving = Vue.ref(false);
    let asked = 0;

    function path(ending = "") {
      const { kind, ...choices } = own;
      return classPath(`/downloads/${kind}${ending}?${new URLSearchParams(choices)}`);
    }

    // Leave to replace grades is given for one file, and with or without the gradebook.
    Vue.watch(() => `${own.kind}/${state.room?.files.gradebook}`, () => (own.overwrite = false));
    Vue.watch(() => [path(), state.loads, isReady()], async () => {
      const turn = ++asked;
      check.value = null;
      const found = isReady() && (await call("GET", path("/check")).catch(complain));
      if (turn !== asked || !found) return;
      check.value = found;
      assignments.value = found.assignments;
    }, { immediate: true });

    async function save() {
      saving.value = true;
      await saveFile(path()).then((name) => tell(`Saved as ${name}. ${KINDS[own.kind][2]}`), complain);
      saving.value = false;
    }

    function choices() {
      const { files, essays } = state.room;
      const drafts = essays.filter((row) => row.status === "draft").length;
      const isCanvas = ["canvas", "canvas-rubric"].includes(own.kind);
      return div(
        { class: "stack" },
        drafts > 0 && tick(`Include the ${count(drafts, "suggested grade")} that you have not accepted`, own, "drafts"),
        own.kind === "moodle" && tick("Include the comments", own, "comments"),
        (own.kind === "moodle" || (isCanvas && files.gradebook)) && tick("Replace grades that are entered there already", own, "overwrite"),
        isCanvas && assignments.value.length > 1 && field("Assignment in the gradebook", own, "assignment", { tag: "select" },
          option({ value: "" }, "Choose one"), assignments.value.map((value) => option({ value, selected: value === own.assignment }, value))),
        isCanvas && !files.gradebook && lateWork("Add Canvas's gradebook", "In the gradebook, choose Export. With it, the grades go into your assignment, and none that you entered is replaced."),
        isCanvas && !files.gradebook && tick("Go without the gradebook, and replace any grades and excusals (EX) that I have entered in Canvas", own, "overwrite"),
        own.kind === "moodle" && !files.worksheet && lateWork("Add Moodle's grading worksheet", "On the assignment, choose Download grading worksheet."),
      );
    }

    const left = (student) => li(
      student.essay === null ? strong(student.name || student.id) : a({ href: link(`essay/${student.essay}`) }, student.name || student.id),
      `: ${student.reason}`,
    );

    function outcome({ students, left: without, remarks, problem: cause }) {
      if (cause) return problem(cause);
      const what = own.kind === "pages" || own.kind.endsWith("feedback") ? "feedback" : "a grade";
      return div(
        { class: "card" },
        h2(`${count(students, "student gets", "students get")} ${what}`),
        without.length ? [p(strong(`${count(without.length, "does", "do")} not:`)), ul({ class: "left" }, without.map(left))] : p("Nobody is left out."),
        remarks.length > 0 && ul({ class: "notes" }, remarks.map((remark) => li(remark))),
        saving.value
          ? busy("Writing the file…")
          : div({ class: "actions" }, action("Download", save, { class: "primary", disabled: !students && own.kind !== "workbook" }), span({ class: "quiet" }, KINDS[own.kind][2])),
      );
    }

    return () => div(
      { class: "narrow stack" },
      heading("Hand it back"),
      fieldset(
        legend("What do you need?"),
        div({ class: "options" }, kinds().map((kind) =>
          radio("kind", own.kind === kind, () => (own.kind = kind), strong(KINDS[kind][0]), span({ class: "quiet" }, KINDS[kind][1])))),
      ),
      choices(),
      check.value ? outcome(check.value) : updating() || busy("Checking who gets a grade…"),
    );
  },
};
