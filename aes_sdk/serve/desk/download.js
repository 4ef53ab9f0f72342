// Handing the class back. Who gets nothing, and why, comes before the button.

import { updating } from "./agreement.js";
import { call, readFile, saveFile } from "./api.js";
import { Dropzone } from "./dropzone.js";
import { assignmentField, lateWork } from "./essays.js";
import { classPath, complain, forgetSteps, hasGrades, isReady, opened, reload, show, state, tell } from "./state.js";
import { local } from "./storage.js";
import { action, busy, count, field, heading, link, nameOf, problem, radio, tags, tick } from "./ui.js";

const { a, details, div, fieldset, h2, iframe, legend, li, p, span, strong, summary, ul } = tags;
// Each one's name, what it is, and what to do with it.
/** @type {Record<string, string[]>} */
const KINDS = {
  canvas: ["Grades for Canvas", "A file for the gradebook", "In Canvas's gradebook, choose Import."],
  "canvas-rubric": ["Rubric marks for Canvas", "Each criterion's mark", "Import it as rubric assessments on the assignment. The criteria must have the same names there."],
  "canvas-feedback": ["Comments for Canvas", "A file for each student", "On the assignment, choose Re-Upload Submissions."],
  moodle: ["Grades and comments for Moodle", "The grading worksheet, filled in", "On the assignment, choose Upload grading worksheet."],
  "moodle-feedback": ["Marked-up essays for Moodle", "A file for each student", "On the assignment, choose Upload multiple feedback files in a zip."],
  workbook: ["A workbook", "Every student's grade and comment, for Excel", "Those without a grade are in it too, with the reason."],
  pages: ["Pages to print", "A sheet for each student, with their essay marked up", "Printing on both sides starts each student on a new sheet."],
};

/** A file with comments is refused until they are written. The screen asks again once the class says so. @param {import("./api.js").Failure} failure */
function unlessTooEarly(failure) {
  if (failure.problem !== "drafts_not_ready") complain(failure);
  else if (isReady()) reload();
}

// The service has escaped all text in the pages, and the frame has this page's policy.
const trusted = /** @type {any} */ (window).trustedTypes?.createPolicy("pages", { createHTML: String });

/** The pages with their styles from a file, as the policy allows no others. @param {string} pages */
function framed(pages) {
  const html = `<!doctype html><html lang="en"><title>Feedback</title><link rel="stylesheet" href="desk/printed.css">${pages.slice(pages.indexOf("<body>"))}`;
  return trusted?.createHTML(html) ?? html;
}

/** Where this browser keeps a class's choices. @param {string} id */
export const choicesKey = (id) => `aes-download-${id}`;

export const Download = {
  setup() {
    const kinds = () => Object.keys(KINDS).filter((kind) => opened().downloads.includes(kind));
    const stored = choicesKey(opened().id);
    // `title` is the assignment's name where there is no gradebook to choose `assignment` from.
    const wanted = Vue.reactive({ kind: "", drafts: true, comments: true, assignment: "", title: "", ...JSON.parse(local[stored] ?? "{}"), overwrite: false });
    if (!kinds().includes(wanted.kind)) wanted.kind = kinds()[0];
    const check = Vue.shallowRef(/** @type {DownloadCheck | null} */ (null));
    const pages = Vue.ref("");
    const preview = Vue.computed(() => framed(pages.value));
    const frame = Vue.shallowRef(/** @type {HTMLIFrameElement | null} */ (null));
    const saving = Vue.ref(false);
    let asked = 0;

    function path(ending = "") {
      const { kind, title, ...choices } = wanted;
      if (!opened().files.gradebook) choices.assignment = title.trim();
      return classPath(`/downloads/${kind}${ending}?${new URLSearchParams(Object.entries(choices).map(([name, value]) => [name, String(value)]))}`);
    }

    async function preparedCheck() {
      const [file, hasPages] = [path(), wanted.kind === "pages"];
      /** @type {DownloadCheck} */
      const found = await call("GET", path("/check"));
      return { found, html: hasPages && found.students ? await readFile(file) : "" };
    }

    Vue.watch(wanted, ({ overwrite: _, ...kept }) => (local[stored] = JSON.stringify(kept)));
    Vue.watchEffect(() => {
      if (!wanted.assignment && state.room?.assignments.length === 1) wanted.assignment = state.room.assignments[0];
    });
    // Leave to replace grades is given for one file and one assignment, and is not remembered.
    Vue.watch(() => `${wanted.kind}/${wanted.assignment}/${state.room?.files.gradebook}`, () => (wanted.overwrite = false));
    // What is shown stays while an unchanged class is checked again, as it is whenever the window gets the focus.
    Vue.watch([() => state.room && `${path()}/${state.room.version}/${hasGrades()}`, () => state.loads], async ([about], [before]) => {
      const turn = ++asked;
      if (about !== before) check.value = frame.value = null;
      const ready = about && hasGrades() && (await preparedCheck().catch(unlessTooEarly));
      if (turn === asked && ready) [check.value, pages.value] = [ready.found, ready.html];
    }, { immediate: true });

    async function save() {
      saving.value = true;
      // With the version, the file is what the preview showed, or it is refused.
      await saveFile(`${path()}&version=${check.value?.version}`).then((name) => tell(`Saved as ${name}. ${KINDS[wanted.kind][2]}`), complain);
      await reload();
      saving.value = false;
    }

    /** @param {Joined} room */
    function onReplaced(room) {
      forgetSteps();
      wanted.overwrite = false;
      show(room);
      tell(["The file is added.", room.added > 0 && `It holds ${count(room.added, "new essay")}.`, ...room.notes].filter(Boolean).join(" "));
    }

    /** Names the file that the grades are written for, and takes another. @param {string} list @param {string} hint @param {...Child} more */
    const destination = (list, hint, ...more) => div(
      { class: "card destination" },
      h2("Where the grades go"),
      p(`The ${list}: `, strong({ dir: "auto" }, opened().files[list])),
      ...more,
      details({ key: state.room?.version }, summary(`Use another ${list}`), Vue.h(Dropzone, { path: classPath("/files"), title: `Drop the new ${list} here`, hint, onDone: onReplaced })),
    );

    function assignment() {
      const { assignments } = opened();
      if (assignments.length === 1 && assignments[0] === wanted.assignment) return p("The assignment: ", strong({ dir: "auto" }, wanted.assignment));
      return assignmentField(wanted);
    }

    function choices() {
      const { files, essays, settings } = opened();
      const drafts = essays.filter((row) => row.status === "draft").length;
      const [isCanvas, isMoodle] = [["canvas", "canvas-rubric"].includes(wanted.kind), wanted.kind === "moodle"];
      return div(
        { class: "stack" },
        isCanvas && files.gradebook && destination("gradebook", "In Canvas's gradebook, choose Export. A grade that you entered after the export is not seen.", assignment()),
        isMoodle && files.worksheet && destination("worksheet", "On the assignment in Moodle, choose Download grading worksheet."),
        drafts > 0 && tick(`Include the ${count(drafts, "suggested grade")} that you have not accepted`, wanted, "drafts"),
        isMoodle && tick("Include the comments", wanted, "comments"),
        (isMoodle || (isCanvas && files.gradebook)) && tick("Replace grades that are entered there already", wanted, "overwrite"),
        isCanvas && !files.gradebook && lateWork("Add Canvas's gradebook", "In the gradebook, choose Export. With it, the grades go into your assignment, and none that you entered is replaced."),
        isCanvas && !files.gradebook && tick("Go without the gradebook, and replace any grades and excusals (EX) that I have entered in Canvas", wanted, "overwrite"),
        wanted.kind === "canvas" && !files.gradebook && wanted.overwrite && field("The assignment's name in Canvas", wanted, "title", { placeholder: settings.title }),
        isMoodle && !files.worksheet && lateWork("Add Moodle's grading worksheet", "On the assignment, choose Download grading worksheet."),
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
      const others = left.filter((line) => !graded.includes(line));
      /** @param {Left[]} lines */
      const list = (lines) => lines.length > 0 && ul({ class: "left" }, lines.map((line) => item(line, line.reason)));
      return div(
        { class: "card" },
        h2(`${count(students, "student gets", "students get")} ${what}`),
        students > 0 && details(summary("Who gets what"), ul({ class: "sent" }, sent.map((line) => item(line, line.grade)))),
        graded.length > 0 && details(summary(`${count(graded.length, "has", "have")} a grade there already, which stays`), list(graded)),
        others.length ? p(strong(`${count(others.length, "is", "are")} left out:`)) : p(`Nobody ${graded.length ? "else " : ""}is left out.`),
        list(others),
        remarks.length > 0 && ul({ class: "notes" }, remarks.map((remark) => li(remark))),
        saving.value
          ? busy("Writing the file…")
          : div(
            { class: "actions" },
            pages.value && action("Print", () => frame.value?.contentWindow?.print(), { class: "primary", disabled: !frame.value }),
            action("Download", save, { class: { primary: !pages.value }, disabled: !students && wanted.kind !== "workbook" }),
            span({ class: "quiet" }, KINDS[wanted.kind][2]),
          ),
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
      check.value && pages.value && iframe({ class: "preview", title: "The students' pages", srcdoc: preview.value, onLoad: (/** @type {Event} */ event) => (frame.value = /** @type {HTMLIFrameElement} */ (event.target)) }),
    );
  },
};
