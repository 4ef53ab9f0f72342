// Handing the class back. Who gets nothing, and why, comes before the button.

import { updating } from "./agreement.js";
import { call, saveFile } from "./api.js";
import { assignmentField, lateWork } from "./essays.js";
import { classPath, complain, hasGrades, isReady, opened, reload, state, tell } from "./state.js";
import { action, busy, count, heading, link, nameOf, problem, radio, tags, tick } from "./ui.js";

const { a, details, div, fieldset, h2, legend, li, p, span, strong, summary, ul } = tags;
// Each one's name, what it is, and what to do with it.
/** @type {Record<string, string[]>} */
const KINDS = {
  canvas: ["Grades for Canvas", "A file for the gradebook", "In Canvas's gradebook, choose Import."],
  "canvas-rubric": ["Rubric marks for Canvas", "Each criterion's mark", "Import it as rubric assessments on the assignment. The criteria must have the same names there."],
  "canvas-feedback": ["Comments for Canvas", "A file for each student", "On the assignment, choose Re-Upload Submissions."],
  moodle: ["Grades and comments for Moodle", "The grading worksheet, filled in", "On the assignment, choose Upload grading worksheet."],
  "moodle-feedback": ["Marked-up essays for Moodle", "A file for each student", "On the assignment, choose Upload multiple feedback files in a zip."],
  workbook: ["A workbook", "Every student's grade and comment, for Excel", "Those without a grade are in it too, with the reason."],
  pages: ["Pages to print", "A sheet for each student, with their essay marked up", "Open the file, and print it."],
};

/** A file with comments is refused until they are written. The screen asks again once the class says so. @param {import("./api.js").Failure} failure */
function unlessTooEarly(failure) {
  if (failure.problem !== "drafts_not_ready") complain(failure);
  else if (isReady()) reload();
}

export const Download = {
  setup() {
    const kinds = () => Object.keys(KINDS).filter((kind) => opened().downloads.includes(kind));
    const wanted = Vue.reactive({ kind: kinds()[0], drafts: true, comments: true, overwrite: false, assignment: "" });
    const check = Vue.shallowRef(/** @type {DownloadCheck | null} */ (null));
    const saving = Vue.ref(false);
    let asked = 0;

    function path(ending = "") {
      const { kind, ...choices } = wanted;
      return classPath(`/downloads/${kind}${ending}?${new URLSearchParams(Object.entries(choices).map(([name, value]) => [name, String(value)]))}`);
    }

    // Leave to replace grades is given for one file, and with or without the gradebook.
    Vue.watch(() => `${wanted.kind}/${state.room?.files.gradebook}`, () => (wanted.overwrite = false));
    Vue.watch(() => [path(), state.loads, hasGrades(), isReady()], async () => {
      const turn = ++asked;
      check.value = null;
      const found = hasGrades() && (await call("GET", path("/check")).catch(unlessTooEarly));
      if (turn === asked && found) check.value = found;
    }, { immediate: true });

    async function save() {
      saving.value = true;
      // With the version, the file is what the preview showed, or it is refused.
      await saveFile(`${path()}&version=${check.value?.version}`).then((name) => tell(`Saved as ${name}. ${KINDS[wanted.kind][2]}`), complain);
      await reload();
      saving.value = false;
    }

    function choices() {
      const { files, essays } = opened();
      const drafts = essays.filter((row) => row.status === "draft").length;
      const isCanvas = ["canvas", "canvas-rubric"].includes(wanted.kind);
      return div(
        { class: "stack" },
        drafts > 0 && tick(`Include the ${count(drafts, "suggested grade")} that you have not accepted`, wanted, "drafts"),
        wanted.kind === "moodle" && tick("Include the comments", wanted, "comments"),
        (wanted.kind === "moodle" || (isCanvas && files.gradebook)) && tick("Replace grades that are entered there already", wanted, "overwrite"),
        isCanvas && opened().assignments.length > 1 && assignmentField(wanted),
        isCanvas && !files.gradebook && lateWork("Add Canvas's gradebook", "In the gradebook, choose Export. With it, the grades go into your assignment, and none that you entered is replaced."),
        isCanvas && !files.gradebook && tick("Go without the gradebook, and replace any grades and excusals (EX) that I have entered in Canvas", wanted, "overwrite"),
        wanted.kind === "moodle" && !files.worksheet && lateWork("Add Moodle's grading worksheet", "On the assignment, choose Download grading worksheet."),
      );
    }

    /** @param {Sent | Left} student @param {string} text */
    const item = (student, text) => li(
      student.essay === null ? strong(nameOf(student)) : a({ href: link(`essay/${student.essay}`) }, nameOf(student)),
      text && `: ${text}`,
    );

    /** @param {DownloadCheck} check */
    function outcome({ students, sent, left, remarks, problem: cause }) {
      if (cause) return problem(cause);
      const what = wanted.kind === "pages" || wanted.kind.endsWith("feedback") ? "feedback" : "a grade";
      // These are often half of the class, and would bury the few that need the teacher.
      const graded = left.filter((line) => line.code === "already_graded");
      /** @param {Left[]} lines */
      const list = (lines) => lines.length > 0 && ul({ class: "left" }, lines.map((line) => item(line, line.reason)));
      return div(
        { class: "card" },
        h2(`${count(students, "student gets", "students get")} ${what}`),
        students > 0 && details(summary("Who gets what"), ul({ class: "sent" }, sent.map((line) => item(line, line.grade)))),
        left.length ? p(strong(`${count(left.length, "does", "do")} not:`)) : p("Nobody is left out."),
        list(left.filter((line) => !graded.includes(line))),
        graded.length > 0 && details(summary(`${count(graded.length, "has", "have")} a grade there already, which stays`), list(graded)),
        remarks.length > 0 && ul({ class: "notes" }, remarks.map((remark) => li(remark))),
        saving.value
          ? busy("Writing the file…")
          : div({ class: "actions" }, action("Download", save, { class: "primary", disabled: !students && wanted.kind !== "workbook" }), span({ class: "quiet" }, KINDS[wanted.kind][2])),
      );
    }

    return () => div(
      { class: "narrow stack" },
      heading("Hand it back"),
      fieldset(
        legend("What do you need?"),
        div({ class: "options" }, kinds().map((kind) =>
          radio("kind", wanted.kind === kind, () => (wanted.kind = kind), strong(KINDS[kind][0]), span({ class: "quiet" }, KINDS[kind][1])))),
      ),
      choices(),
      check.value ? outcome(check.value) : updating() || busy("Checking who gets a grade…"),
    );
  },
};
