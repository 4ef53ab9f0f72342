// Who is there, what could not be read, and late work.

import { call } from "./api.js";
import { Dropzone } from "./dropzone.js";
import { classPath, complain, reload, show, state, tell } from "./state.js";
import { action, ask, badge, count, heading, link, nameOf, tags } from "./ui.js";

const { a, div, h2, li, p, section, span, ul } = tags;
const FILES = { worksheet: "Moodle's grading worksheet", gradebook: "Canvas's gradebook" };

export async function removeEssay(row) {
  const text = `The essay of ${nameOf(row)} will be deleted for good, with any grade and comment.`;
  if (!(await ask("Remove this essay?", text, "Remove it"))) return false;
  await call("DELETE", classPath(`/essays/${row.number}`)).then(() => tell("The essay is removed."), complain);
  return true;
}

export function lateWork(title, hint) {
  const onDone = (room) => {
    const isNew = JSON.stringify(room.files) !== JSON.stringify(state.room.files);
    show(room);
    tell(room.added ? `${count(room.added, "essay")} added.` : isNew ? "The file is added." : "There were no new essays.");
  };
  return Vue.h(Dropzone, { path: classPath("/files"), title, hint, onDone });
}

export function Essays() {
  const { essays, notes, files, settings } = state.room;
  const each = new Map();
  essays.forEach((row) => each.set(row.id, (each.get(row.id) ?? 0) + 1));
  const isFaulty = (row) => ["unreadable", "blank"].includes(row.status);
  const troubled = essays.filter((row) => isFaulty(row) || each.get(row.id) > 1);
  const readable = essays.filter((row) => !isFaulty(row)).length;
  const name = (row) => a({ href: link(`essay/${row.number}`), dir: "auto" }, nameOf(row));

  const trouble = (row) => li(
    { key: row.number },
    div(
      name(row),
      isFaulty(row) ? badge(row.status) : badge("review", `One of ${each.get(row.id)} essays by this student`),
      span({ class: "quiet" }, [row.file, isFaulty(row) ? row.reasons[0] : "Grade the one that counts, or remove the others."].filter(Boolean).join(" · ")),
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
    section(h2("Who is here"), ul({ class: "roster" }, essays.map((row) => li({ key: row.number }, name(row))))),
    section(
      h2("Late work"),
      lateWork("Drop more essays here", "A new download of the whole class will do: essays that are here already are passed over."),
      Object.entries(files).map(([kind, file]) => p({ class: "quiet" }, `${FILES[kind]}: ${file}`)),
    ),
  );
}
