// The step in which the teacher gives the task and the rubric. The service checks both.

import { call, failureIn, launched } from "./api.js";
import * as grid from "./grid.js";
import { classPath, complain, madeStep, opened, reload, sendUnsent, show, tell, whileUnsaved } from "./state.js";
import { session } from "./storage.js";
import * as task from "./task.js";
import { action, ask, count, field, go, heading, link, nameOf, problem, radio, tags, tick } from "./ui.js";

const { button, div, fieldset, form, h2, legend, li, option, p, span, strong, ul } = tags;
/** @type {[Grid["kind"], string, string][]} */
const KINDS = [
  ["points", "Points", "such as 1 to 6, or 0 to 100"],
  ["levels", "Letters or levels", "such as A to F, or your own words"],
  ["criteria", "A grid of criteria", "several marks that add up"],
];
const [CONVERT, DISCARD, REPLACE] = ["Change those marks", "Delete those marks", "Save mine over it"];
const MOST_SHOWN = 8;

/** @param {Settings} settings */
const formOf = (settings) => ({ grid: grid.gridOf(settings.rubric, opened().levels), task: task.taskOf(settings) });

/** What the service says that an edit would do to the marks. @param {number} essays @param {MarkChange[]} changes */
function changesList(essays, changes) {
  /** @param {MarkChange} change */
  const change = ({ id, name, criterion, before, after, worth_before, worth_after }) => li({ dir: "auto" },
    `${nameOf({ id, name })}${criterion && ` · ${criterion}`}: `,
    before === after ? `${before} counts ${worth_after}, and no longer ${worth_before}` : `${before} → ${after ?? "no mark"}`);
  const more = changes.length - MOST_SHOWN;
  return [p(`This changes marks that you gave, on ${count(essays, "essay")}:`), ul(changes.slice(0, MOST_SHOWN).map(change), more > 0 && li(`and ${more} more`)), p("Undo puts the rubric and the marks back.")];
}

/** Another window's rubric, and those of its texts that this form lacks. @param {Settings} theirs @param {{ grid: Grid, task: Task }} mine */
function differences(theirs, mine) {
  const [typed, { assignment, answer, sources, template }] = [JSON.stringify(mine), task.taskOf(theirs)];
  const texts = [["The task", assignment], ["The answer", answer], ["The sheet", template], ...sources.map((text) => ["A source", text])];
  texts.push(...theirs.rubric.flatMap((line) => Object.entries(line.descriptions).map(([level, text]) => [`${line.name} ${level}`, text])));
  return ul(
    theirs.rubric.map((line) => li({ dir: "auto" }, `${line.name || "Grade"}: ${line.levels.join(", ") || `${line.min} to ${line.max}`}`)),
    texts.filter(([, text]) => !typed.includes(JSON.stringify(text))).map(([name, text]) => text && li({ dir: "auto" }, `${name}: ${text}`)),
  );
}

// The service turns round levels that were typed best first, but only if it knows the words.
function orderOfLevels() {
  const ranked = opened().settings.rubric.filter((line) => line.levels.length && !line.points.length);
  return [...new Set(ranked.map(({ levels }) => `“${levels[0]}” is the lowest level, and “${levels.at(-1)}” the highest.`))].join(" ");
}

export const Rubric = {
  setup() {
    const { id, settings } = opened();
    const draft = Vue.reactive({
      ...formOf(settings),
      version: settings.version,
      title: settings.title,
      earlier: settings.learns_from.at(-1) ?? "",
      isSameTask: settings.learns_from.length > 0,
    });
    const told = Vue.reactive({ error: "", fileError: "", notes: /** @type {string[]} */ ([]) });
    const others = Vue.shallowRef(/** @type {ClassSummary[]} */ ([]));
    if (!launched) call("GET", "classes").then((/** @type {{ classes: ClassSummary[] }} */ { classes }) => {
      others.value = classes.filter((room) => room.id !== id && room.settings.rubric.length);
    }, complain);
    const source = () => others.value.find((room) => room.id === draft.earlier);

    // A reload does not empty a form that is half filled in.
    const unsaved = `aes-form:${id}`;
    const stored = JSON.stringify(draft);
    const isRestored = Vue.ref(settings.rubric.length > 0 && (session[unsaved] ?? stored) !== stored);
    Object.assign(draft, JSON.parse(session[unsaved] ?? "{}"));
    Vue.watch(draft, () => (session[unsaved] = JSON.stringify(draft)), { flush: "sync" });
    whileUnsaved(() => JSON.stringify(draft) !== stored);

    function discard() {
      Object.assign(draft, JSON.parse(stored));
      delete session[unsaved];
      isRestored.value = false;
    }

    /** @param {ControlEvent} event */
    function reuse(event) {
      draft.earlier = event.target.value;
      draft.isSameTask = false;
      const room = source();
      if (room) Object.assign(draft, formOf(room.settings));
    }

    /** @param {File} file */
    async function readRubric(file, title = "") {
      Object.assign(told, { fileError: "", notes: [] });
      try {
        const { rubric, notes } = await task.read(classPath("/read/rubric"), file, { title });
        // Without ids, its criteria keep the marks of those with the same names.
        draft.grid = grid.gridOf(rubric.map((/** @type {Line} */ line) => ({ ...line, id: "", level_ids: [] })));
        told.notes = [`This is the rubric of ${file.name}. Check it, and then save.`, ...notes];
      } catch (error) {
        const { problem: code, message, facts } = failureIn(error);
        const chosen = code === "several_rubrics" && (await ask("Which rubric?", `${file.name} has several.`, ...facts.rubrics));
        if (chosen) await readRubric(file, chosen);
        else told.fileError = message;
      }
    }

    async function save(answer = "") {
      told.error = grid.faultIn(draft.grid);
      if (told.error) return;
      try {
        await sendUnsent();
        const before = opened().step;
        const room = await call("PUT", classPath("/settings"), {
          version: draft.version,
          title: draft.title,
          ...grid.requestOf(draft.grid, settings.rubric),
          ...task.requestOf(draft.task),
          learns_from: launched ? settings.learns_from : draft.isSameTask && source() ? [...(source()?.settings.learns_from ?? []), draft.earlier] : [],
          changed_marks: { [CONVERT]: "convert", [DISCARD]: "discard" }[answer],
        });
        delete session[unsaved];
        show(room);
        if (room.step > before) madeStep(room.step);
        if (answer) tell("The rubric and the marks are changed.", { undo: true });
        else if (orderOfLevels()) tell(orderOfLevels());
        go(link("grade"));
      } catch (error) {
        await resolve(failureIn(error));
      }
    }

    /** @param {import("./api.js").Failure} failure */
    async function resolve({ problem: code, message, facts }) {
      if (code === "marks_would_change") {
        const canConvert = facts.changes.some((/** @type {MarkChange} */ change) => change.after !== null);
        const { kind, rows, renamed } = draft.grid;
        const mayBeRenamed = kind === "criteria" && rows.some((row) => grid.oldNameOf(row, settings.rubric) && !renamed[row.id ?? ""]);
        const hint = mayBeRenamed && p("If you only renamed a criterion, cancel, and tick “keep its marks” under it.");
        const answer = await ask("Change the rubric?", [changesList(facts.essays, facts.changes), hint], ...(canConvert ? [CONVERT] : []), DISCARD);
        if (answer) await save(answer);
      } else if (code === "settings_changed") {
        const { settings: theirs } = await call("GET", classPath());
        const content = [p(`What you typed is still here. The other window saved “${theirs.title}”:`), differences(theirs, draft)];
        const answer = await ask("Changed in another window", content, "Keep theirs", REPLACE);
        if (answer === REPLACE) {
          draft.version = theirs.version;
          await save();
        } else if (answer) {
          Object.assign(draft, formOf(theirs), { version: theirs.version, title: theirs.title });
          isRestored.value = false;
          delete session[unsaved];
          await reload();
        }
      } else told.error = message;
    }

    const gradedEarlier = () => source()?.agreement?.graded ?? 0;
    const earlier = () => div(
      field("Reuse an earlier task and rubric", draft, "earlier", { tag: "select", onChange: reuse },
        option({ value: "" }, "No, start afresh"),
        others.value.map((room) => option({ value: room.id, selected: room.id === draft.earlier }, room.settings.title))),
      gradedEarlier() > 0 && tick(`It is the same task: learn from its ${count(gradedEarlier(), "graded essay")} too`, draft, "isSameTask"),
    );

    const rubric = () => task.takingFile("Take the rubric from a file", readRubric, { class: "card" },
      h2("The rubric"),
      p({ class: "quiet" }, "Drop yours here: a grid in Word or Excel, or the file from Canvas, Google Classroom or Turnitin. Or fill it in."),
      problem(told.fileError),
      told.notes.length > 0 && ul({ class: "notes", role: "list", "aria-live": "polite" }, told.notes.map((note) => li(note))),
      fieldset(
        { class: "options" },
        legend({ class: "unseen" }, "What you give"),
        KINDS.map(([kind, name, hint]) => radio("kind", draft.grid.kind === kind, () => (draft.grid.kind = kind), strong(name), span({ class: "quiet" }, hint))),
      ),
      grid.gridEditor(draft.grid, opened().essays.some((row) => row.marks.length > 0) ? settings.rubric : []),
    );

    /** @param {ControlEvent} event */
    const onSubmit = (event) => {
      event.preventDefault();
      save();
    };

    return () => form(
      { class: "stack", onSubmit },
      heading("The task, and how you grade it"),
      isRestored.value && p({ class: "notes" }, "This form has edits that you have not saved. ", action("Discard them", discard, { class: "plain" })),
      div({ class: "pair" }, field("Name of this class", draft, "title", { required: true, maxlength: 200, class: "wide" }), others.value.length > 0 && earlier()),
      rubric(),
      div({ class: "card stack" }, h2("What they were asked ", span({ class: "quiet" }, "All of this is optional")), task.taskEditor(draft.task, settings)),
      div({ class: "foot" }, problem(told.error), button({ class: "primary" }, "Save, and start grading")),
    );
  },
};
