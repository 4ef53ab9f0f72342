// The roster: every student with their work, who has none, what belongs to nobody, and late work.

import { call, launched } from "./api.js";
import { Dropzone } from "./dropzone.js";
import { HandIns } from "./send.js";
import { classPath, complain, forgetSteps, madeStep, opened, reload, sendUnsent, show, tell } from "./state.js";
import { hasWork, reassign, versionOf, work } from "./students.js";
import { action, ask, badge, count, field, heading, link, nameOf, tags } from "./ui.js";

const { a, div, h2, input, label, li, option, p, section, span, table, tbody, td, th, thead, tr, ul } = tags;
const AT_ONCE = 150;
/** @type {Record<string, string>} */
const FILES = { worksheet: "Moodle's grading worksheet", gradebook: "Canvas's gradebook" };

/** @param {EssayRow} row */
export async function removeEssay(row) {
  const text = `The essay of ${nameOf(row)} will be deleted for good, with any grade and comment. Dropping the whole class again does not bring it back.`;
  if (!(await ask("Remove this essay?", text, "Remove it"))) return false;
  forgetSteps();
  await call("DELETE", classPath(`/essays/${row.number}`)).then(() => tell("The essay is removed."), complain);
  return true;
}

/** @param {string} title @param {string} hint */
export function lateWork(title, hint) {
  /** @param {Joined} room */
  const onDone = (room) => {
    const isNew = JSON.stringify(room.files) !== JSON.stringify(opened().files);
    const known = new Set(opened().essays.map((row) => row.number));
    const again = room.essays.filter((row) => !known.has(row.number) && row.hand_in > 1).length;
    if (room.version !== opened().version) forgetSteps();
    show(room);
    tell(room.added ? `${count(room.added, "essay")} added${again ? `, with ${count(again, "new version")} of earlier work` : ""}.` : isNew ? "The file is added." : "There were no new essays.");
  };
  return Vue.h(Dropzone, { path: classPath("/files"), title, hint, onDone, notes: opened().notes });
}

// Grades in the class's own sheets and gradebook, or in a further sheet, become the teacher's marks.
const EarlierGrades = Vue.defineComponent(() => {
  const choice = Vue.reactive({ assignment: "" });

  /** @param {File} [file] */
  async function take(file) {
    const form = new FormData();
    form.append("assignment", choice.assignment);
    if (file) form.append("file", file);
    await sendUnsent();
    await call("POST", classPath("/grades"), form).then(async ({ essays, step }) => {
      if (essays.length) madeStep(step);
      await reload();
      const hasNotes = opened().notes.length > 0;
      if (hasNotes) scrollTo(0, 0);
      const taken = essays.length ? `${count(essays.length, "grade")} taken as yours.` : "No grades were taken.";
      tell(hasNotes ? `${taken} See the notes above.` : taken, { undo: essays.length > 0 });
    }, complain);
  }

  /** @param {ControlEvent} event */
  function onChange(event) {
    take(event.target.files?.[0]);
    event.target.value = "";
  }

  return () => section(
    h2("Grades that you gave already"),
    p({ class: "quiet" }, "Those in a sheet, gradebook or worksheet can count as yours, and the program learns from them. Marks that you gave here stay."),
    opened().assignments.length > 1 && assignmentField(choice),
    div(
      { class: "actions" },
      action("Take them from the dropped files", () => take()),
      label({ class: "button" }, "Take them from another sheet", input({ type: "file", class: "unseen", onChange })),
    ),
  );
});

/** @param {{ assignment: string }} choice */
export function assignmentField(choice) {
  const options = opened().assignments.map((value) => option({ value, selected: value === choice.assignment }, value));
  return field("Assignment in the gradebook", choice, "assignment", { tag: "select" }, option({ value: "" }, "Choose one"), options);
}

/** @param {EssayRow} row @param {string} text */
const opening = (row, text) => a({ href: link(`essay/${row.number}`), dir: "auto" }, text);
/** @param {EssayRow} row */
const removal = (row) => action("Remove", async () => (await removeEssay(row)) && reload(), { class: "plain", "aria-label": `Remove the essay of ${nameOf(row)}` });
/** @param {EssayRow} row */
const isOneOfSeveral = (row) => (work.value.get(row.student) ?? []).filter((other) => other.hand_in === row.hand_in && other.status !== "set_aside").length > 1;

/** @param {EssayRow} row */
function trouble(row) {
  const isUnreadable = row.status === "unreadable";
  const advice = isUnreadable ? row.reasons[0] : (row.note ?? "Grade the one that counts, or remove the others.");
  return li(
    { key: row.number },
    div(opening(row, nameOf(row)), isUnreadable ? badge(row.status) : badge("review", versionOf(row) || "One of several files"), span({ class: "quiet" }, [row.came_as, advice].filter(Boolean).join(" · "))),
    removal(row),
  );
}

/** @param {EssayRow} row */
const stray = (row) => li(
  { key: row.number },
  div(opening(row, nameOf(row)), row.came_as !== nameOf(row) && span({ class: "quiet" }, row.came_as)),
  div({ class: "turn" }, action("Give it to a student", () => reassign(row), { "aria-label": `Give it to a student: ${nameOf(row)}` }), removal(row)),
);

const Everyone = Vue.defineComponent(() => {
  const view = Vue.reactive({ search: "", shown: AT_ONCE });
  /** @param {EssayRow} row */
  const piece = (row) => div(
    { class: "piece" },
    span({ title: row.came_as }, opening(row, row.came_as.split("/").at(-1) || "Essay"), versionOf(row) && span({ class: "quiet" }, ` ${versionOf(row)} `), !["waiting", "draft"].includes(row.status) && badge(row.status)),
    row.status !== "blank" && action("Give or merge", () => reassign(row), { class: "plain", "aria-label": `Give or merge: ${nameOf(row)} ${versionOf(row)}` }),
  );
  /** @param {ClassStudent} student */
  const line = (student) => tr({ key: student.number }, th({ scope: "row", dir: "auto" }, nameOf(student)), td(work.value.get(student.number)?.length ? work.value.get(student.number)?.map(piece) : badge("blank")));
  return () => {
    const students = opened().students.filter((student) => `${student.name} ${student.id}`.toLowerCase().includes(view.search.trim().toLowerCase()));
    return section(
      div({ class: "lead-in" }, h2("Everyone"), input({ type: "search", value: view.search, placeholder: "Find a student", "aria-label": "Find a student", onInput: (event) => (view.search = event.target.value) })),
      table({ class: "everyone" }, thead(tr(th({ scope: "col" }, "Student"), th({ scope: "col" }, "Work"))), tbody(students.slice(0, view.shown).map(line))),
      students.length > view.shown && p(action(`Show more of the ${count(students.length, "student")}`, () => (view.shown += 3 * AT_ONCE))),
    );
  };
});

export function Essays() {
  const { essays, students, notes, files, settings } = opened();
  const strays = students.filter((student) => student.unmatched).flatMap((student) => work.value.get(student.number) ?? []);
  const absent = students.filter((student) => !hasWork(student) && !student.unmatched);
  const troubled = essays.filter((row) => row.status === "unreadable" || (row.status !== "set_aside" && (isOneOfSeveral(row) || row.note)));
  const readable = essays.filter((row) => !["unreadable", "blank"].includes(row.status)).length;
  return div(
    div(
      { class: "lead-in" },
      div(heading(`${count(readable, "essay")} ready`), p({ class: "quiet" }, `${count(students.filter((student) => !student.unmatched).length, "student")} in all.`)),
      settings.rubric.length
        ? a({ class: "button primary", href: link("grade") }, "Next: grade")
        : a({ class: "button primary", href: link("rubric") }, "Next: say how you grade"),
    ),
    launched && Vue.h(HandIns),
    notes.length > 0 && ul({ class: "notes", "aria-label": "Notes on the files" }, notes.map((note) => li(note))),
    div(
      { class: "roster" },
      div(
        strays.length > 0 && section(
          h2(`${count(strays.length, "belongs", "belong")} to nobody yet`),
          p({ class: "quiet" }, "Your platform does not know whose this work is, so no grade for it can be uploaded."),
          ul({ class: "classes strays" }, strays.map(stray)),
        ),
        troubled.length > 0 && section(h2(`${count(troubled.length, "needs", "need")} a look`), ul({ class: "classes troubled" }, troubled.map(trouble))),
        absent.length > 0 && section(h2(`${count(absent.length, "has", "have")} handed in nothing`), ul({ class: "words absent" }, absent.map((student) => li({ dir: "auto" }, nameOf(student))))),
        students.length > 0 && Vue.h(Everyone),
      ),
      div(
        section(
          h2("Late work, or your list of students"),
          lateWork("Drop more files here", "A new download of the whole class will do: changed work becomes a new version. Canvas's gradebook or Moodle's worksheet shows who is missing."),
          Object.entries(files).map(([kind, file]) => p({ class: "quiet" }, `${FILES[kind]}: ${file}`)),
        ),
        settings.rubric.length > 0 && Vue.h(EarlierGrades),
      ),
    ),
  );
}
