// Who is there, what could not be read, and late work.

import { call } from "./api.js";
import { Dropzone } from "./dropzone.js";
import { classPath, complain, forgetSteps, madeStep, opened, reload, sendUnsent, show, tell } from "./state.js";
import { versionOf } from "./students.js";
import { action, ask, badge, count, field, heading, link, nameOf, tags } from "./ui.js";

const { a, div, h2, input, label, li, option, p, section, span, ul } = tags;
/** @type {Record<string, string>} */
const FILES = { worksheet: "Moodle's grading worksheet", gradebook: "Canvas's gradebook" };

/** @param {EssayRow} row */
export async function removeEssay(row) {
  const text = `The essay of ${nameOf(row)} will be deleted for good, with any grade and comment. Dropping the same file again does not bring it back.`;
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
  return Vue.h(Dropzone, { path: classPath("/files"), title, hint, onDone });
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

export function Essays() {
  const { essays, notes, files, settings } = opened();
  const newest = new Map(essays.map((row) => [row.student, row]));
  const each = new Map();
  for (const row of essays) each.set(row.student, (each.get(row.student) ?? 0) + 1);
  /** @param {EssayRow} row */
  const isFaulty = (row) => ["unreadable", "blank"].includes(row.status);
  const troubled = essays.filter((row) => isFaulty(row) || each.get(row.student) > 1);
  const readable = essays.filter((row) => !isFaulty(row)).length;
  /** @param {EssayRow} row */
  const name = (row) => a({ href: link(`essay/${row.number}`), dir: "auto" }, nameOf(row));
  /** @param {EssayRow} row */
  const advice = (row) => (isFaulty(row) ? row.reasons[0] : (row.note ?? (!versionOf(row) && "Grade the one that counts, or remove the others.")));

  /** @param {EssayRow} row */
  const trouble = (row) => li(
    { key: row.number },
    div(
      name(row),
      isFaulty(row) || row.status === "set_aside" ? badge(row.status) : !versionOf(row) && badge("review", `One of ${each.get(row.student)} essays by this student`),
      versionOf(row) && badge("draft", versionOf(row)),
      span({ class: "quiet" }, [row.file, advice(row)].filter(Boolean).join(" · ")),
    ),
    action("Remove", async () => (await removeEssay(row)) && reload(), { class: "plain", "aria-label": `Remove the essay of ${nameOf(row)}` }),
  );

  return div(
    { class: "narrow" },
    div(
      { class: "lead-in" },
      div(heading(`${count(readable, "essay")} ready`), p({ class: "quiet" }, `${count(each.size, "student")} in all.`)),
      settings.rubric.length
        ? a({ class: "button primary", href: link("grade") }, "Next: grade")
        : a({ class: "button primary", href: link("rubric") }, "Next: say how you grade"),
    ),
    notes.length > 0 && ul({ class: "notes", "aria-label": "Notes on the files" }, notes.map((note) => li(note))),
    troubled.length > 0 && section(h2(`${count(troubled.length, "needs", "need")} a look`), ul({ class: "classes" }, troubled.map(trouble))),
    section(h2("Who is here"), ul({ class: "roster" }, [...newest.values()].map((row) => li({ key: row.number }, name(row))))),
    section(
      h2("Late work"),
      lateWork("Drop more essays here", "A new download of the whole class will do: what is here already is passed over, and changed work becomes a new version."),
      Object.entries(files).map(([kind, file]) => p({ class: "quiet" }, `${FILES[kind]}: ${file}`)),
    ),
    settings.rubric.length > 0 && Vue.h(EarlierGrades),
  );
}
