// The task, and how it is graded. The service reads and checks the scales.

import { call, failureIn } from "./api.js";
import { classPath, complain, madeStep, opened, reload, sendUnsent, show, tell } from "./state.js";
import { action, ask, count, field, go, heading, link, nameOf, problem, radio, tags, tick } from "./ui.js";

const { button, details, div, fieldset, form, input, label, legend, li, option, p, summary, ul } = tags;
const KINDS = [
  ["points", "Points", "such as 1 to 6, or 0 to 100"],
  ["levels", "Letters or levels", "such as A to F, or your own words"],
  ["criteria", "Criteria", "several marks that add up"],
];
const STEPS = { 1: "Whole points", 0.5: "Half points", 0.25: "Quarter points" };
const [CONVERT, DISCARD, REPLACE] = ["Change those marks", "Delete those marks", "Save mine over it"];
const MOST_SHOWN = 8;

/** @returns {FormLine} */
const newLine = (max = 6) => ({ name: "", weight: 1, kind: "points", min: 1, max, step: 1, levels: "F, D, C, B, A" });
/** @param {FormLine} line */
const scaleOf = (line, kind = line.kind) => (kind === "points" ? `${line.min}:${line.max}:${line.step}` : line.levels);

/** @param {Line} line */
function lineOf({ id, name, weight, scale, levels, min, max, step }) {
  const marking = levels.length ? { kind: "levels", levels: scale.replaceAll(",", ", ") } : { min, max, step };
  return { ...newLine(), id, name, weight, ...marking };
}

/** @param {Settings} settings */
function formOf({ rubric, assignment, template, words }) {
  const lines = rubric.map(lineOf);
  const hasCriteria = Boolean(lines[0]?.name);
  return {
    kind: hasCriteria ? "criteria" : (lines[0]?.kind ?? "points"),
    plain: (!hasCriteria && lines[0]) || newLine(),
    criteria: hasCriteria ? lines : [newLine(4), newLine(4)],
    assignment: assignment ?? "",
    template: template ?? "",
    fewest: words?.[0] ?? "",
    most: words?.[1] ?? "",
  };
}

/** @param {FormLine} line @param {string} kind */
function scaleFields(line, kind) {
  if (kind === "levels") {
    const hint = "From the lowest, with commas. To upload them as points: F=50, D=65, C=75, B=85, A=95";
    return [field("Levels", line, "levels", { hint, required: true, class: "wide" })];
  }
  const number = { type: "number", step: "any", required: true };
  const steps = Object.entries({ [line.step]: `Steps of ${line.step}`, ...STEPS });
  return [
    field("From", line, "min", number),
    field("To", line, "max", number),
    field("In", line, "step", { tag: "select" }, steps.map(([value, text]) => option({ value }, text))),
  ];
}

/** What the service says that an edit would do to the marks. @param {number} essays @param {MarkChange[]} changes */
function changesList(essays, changes) {
  const change = (/** @type {MarkChange} */ { id, name, criterion, before, after }) =>
    li({ dir: "auto" }, `${nameOf({ id, name })}${criterion && ` · ${criterion}`}: ${before} → ${after ?? "no mark"}`);
  const more = changes.length - MOST_SHOWN;
  return [p(`This changes marks that you gave, on ${count(essays, "essay")}:`), ul(changes.slice(0, MOST_SHOWN).map(change), more > 0 && li(`and ${more} more`)), p("Undo puts the rubric and the marks back.")];
}

// The service turns round levels that were typed best first, but only if it knows the words.
function orderOfLevels() {
  const orders = opened().settings.rubric.filter((line) => line.levels.length).map(({ levels }) => `“${levels[0]}” is the lowest level, and “${levels.at(-1)}” the highest.`);
  return [...new Set(orders)].join(" ");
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
      renamed: /** @type {Record<string, boolean>} */ ({}),
      error: "",
    });
    const others = Vue.shallowRef(/** @type {ClassSummary[]} */ ([]));
    call("GET", "classes").then((/** @type {{ classes: ClassSummary[] }} */ { classes }) => {
      others.value = classes.filter((room) => room.id !== id && room.settings.rubric.length);
    }, complain);
    const source = () => others.value.find((room) => room.id === draft.earlier);

    // A reload does not empty a form that is half filled in.
    const unsaved = `aes-rubric:${id}`;
    const stored = JSON.stringify(draft);
    const isRestored = Vue.ref(settings.rubric.length > 0 && (sessionStorage[unsaved] ?? stored) !== stored);
    Object.assign(draft, JSON.parse(sessionStorage[unsaved] ?? "{}"));
    Vue.watch(draft, () => (sessionStorage[unsaved] = JSON.stringify({ ...draft, error: "" })), { flush: "sync" });

    function discard() {
      Object.assign(draft, JSON.parse(stored));
      sessionStorage.removeItem(unsaved);
      isRestored.value = false;
    }

    /** @param {ControlEvent} event */
    function reuse(event) {
      draft.earlier = event.target.value;
      draft.isSameTask = false;
      const room = source();
      if (room) Object.assign(draft, formOf(room.settings));
    }

    /** @param {ControlEvent} event */
    async function readTemplate(event) {
      const body = new FormData();
      body.append("file", event.target.files?.[0] ?? "");
      event.target.value = "";
      await call("POST", "text", body).then(({ text }) => (draft.template = text), complain);
    }

    /** Typing over a criterion's name may rename it or replace it. Only the teacher knows which. @param {FormLine} line */
    const savedAs = (line) => settings.rubric.find((saved) => saved.id === line.id);
    /** @param {FormLine} line */
    const hasNewName = (line) => Boolean(savedAs(line)) && savedAs(line)?.name !== line.name;
    const hasMarks = () => opened().essays.some((row) => row.marks.length > 0);

    /** @param {FormLine} line */
    function scaleWithIds(line, kind = line.kind) {
      const { levels = [], level_ids = [] } = savedAs(line) ?? {};
      return { scale: scaleOf(line, kind), level_ids: Object.fromEntries(levels.map((level, index) => [level, level_ids[index]])) };
    }

    async function save(answer = "") {
      const limit = (/** @type {string | number} */ text) => (text === "" ? null : Number(text));
      /** @param {FormLine} line */
      const idOf = (line) => (hasNewName(line) && !draft.renamed[line.id ?? ""] ? null : savedAs(line)?.id);
      const criteria = draft.criteria.map((line) => ({ id: idOf(line), name: line.name, weight: Number(line.weight), ...scaleWithIds(line) }));
      draft.error = "";
      try {
        await sendUnsent();
        const before = opened().step;
        const room = await call("PUT", classPath("/settings"), {
          version: draft.version,
          title: draft.title,
          ...(draft.kind === "criteria" ? { criteria } : scaleWithIds(draft.plain, draft.kind)),
          assignment: draft.assignment,
          template: draft.template,
          words: draft.fewest === "" && draft.most === "" ? null : [limit(draft.fewest), limit(draft.most)],
          learns_from: draft.isSameTask && source() ? [...(source()?.settings.learns_from ?? []), draft.earlier] : [],
          changed_marks: { [CONVERT]: "convert", [DISCARD]: "discard" }[answer],
        });
        sessionStorage.removeItem(unsaved);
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
        const mayBeRenamed = draft.kind === "criteria" && draft.criteria.some((line) => hasNewName(line) && !draft.renamed[line.id ?? ""]);
        const hint = mayBeRenamed && p("If you only renamed a criterion, cancel, and tick “keep its marks” under it.");
        const answer = await ask("Change the rubric?", [changesList(facts.essays, facts.changes), hint], ...(canConvert ? [CONVERT] : []), DISCARD);
        if (answer) await save(answer);
      } else if (code === "settings_changed") {
        const { settings: theirs } = await call("GET", classPath());
        const lines = theirs.rubric.map((/** @type {Line} */ line) => li({ dir: "auto" }, `${line.name || "Grade"}: ${line.levels.join(", ") || `${line.min} to ${line.max}`}`));
        const task = theirs.assignment && theirs.assignment !== draft.assignment && li({ dir: "auto" }, `The task: ${theirs.assignment}`);
        const answer = await ask("Changed in another window", [p(`What you typed is still here. The other window saved “${theirs.title}”:`), ul(task, lines)], "Keep theirs", REPLACE);
        if (answer === REPLACE) {
          draft.version = theirs.version;
          await save();
        } else if (answer) {
          Object.assign(draft, formOf(theirs), { version: theirs.version, title: theirs.title });
          isRestored.value = false;
          sessionStorage.removeItem(unsaved);
          await reload();
        }
      } else draft.error = message;
    }

    /** @param {FormLine} line @param {number} index */
    const criterion = (line, index) => fieldset(
      { class: "fields criterion" },
      legend({ class: "unseen" }, `Criterion ${index + 1}`),
      field("Criterion", line, "name", { required: true, maxlength: 200, placeholder: ["Ideas", "Organisation"][index] }),
      field("Marked in", line, "kind", { tag: "select" }, option({ value: "points" }, "Points"), option({ value: "levels" }, "Levels")),
      line.kind === "points" && scaleFields(line, line.kind),
      field("Weight", line, "weight", { type: "number", step: "any", min: 0.001, required: true }),
      draft.criteria.length > 1 && div(
        { class: "row-actions" },
        index > 0 && action("Move up", () => draft.criteria.splice(index - 1, 2, line, draft.criteria[index - 1]), { class: "plain", "aria-label": `Move up criterion ${index + 1}` }),
        action("Remove", () => draft.criteria.splice(index, 1), { class: "plain", "aria-label": `Remove criterion ${index + 1}` }),
      ),
      line.kind === "levels" && scaleFields(line, line.kind),
      line.id && hasNewName(line) && hasMarks() && tick(`This is “${savedAs(line)?.name}” under a new name: keep its marks`, draft.renamed, line.id),
    );

    const gradedEarlier = () => source()?.agreement?.graded ?? 0;
    const earlier = () => div(
      { class: "card" },
      field("Reuse an earlier task and rubric", draft, "earlier", { tag: "select", onChange: reuse },
        option({ value: "" }, "No, start afresh"),
        others.value.map((room) => option({ value: room.id, selected: room.id === draft.earlier }, room.settings.title))),
      gradedEarlier() > 0 && tick(`It is the same task: learn from its ${count(gradedEarlier(), "graded essay")} too`, draft, "isSameTask"),
    );

    /** @param {ControlEvent} event */
    const onSubmit = (event) => {
      event.preventDefault();
      save();
    };

    return () => form(
      { class: "narrow stack", onSubmit },
      heading("The task, and how you grade it"),
      isRestored.value && p({ class: "notes" }, "This form has edits that you have not saved. ", action("Discard them", discard, { class: "plain" })),
      others.value.length > 0 && earlier(),
      field("Name of this class", draft, "title", { required: true, maxlength: 200, class: "wide" }),
      field("The task", draft, "assignment", { tag: "textarea", rows: 4, hint: "As the students saw it. It helps to spot essays on something else. Optional." }),
      fieldset(
        legend("What you give"),
        div({ class: "options" }, KINDS.map(([kind, name, hint]) =>
          radio("kind", draft.kind === kind, () => (draft.kind = kind), tags.strong(name), tags.span({ class: "quiet" }, hint)))),
        draft.kind === "criteria"
          ? [draft.criteria.map(criterion), action("Add a criterion", () => draft.criteria.push({ ...(draft.criteria.at(-1) ?? newLine()), id: undefined, name: "", weight: 1 }))]
          : div({ class: "fields" }, scaleFields(draft.plain, draft.kind)),
      ),
      details(
        { open: Boolean(settings.template || settings.words) || undefined },
        summary("Word limits, and a sheet that they wrote into"),
        div({ class: "fields" }, field("Fewest words", draft, "fewest", { type: "number", min: 0 }), field("Most words", draft, "most", { type: "number", min: 1 })),
        field("The empty sheet", draft, "template", { tag: "textarea", rows: 4, hint: "Your headings and questions earn the students nothing." }),
        p(label({ class: "button" }, "Take it from a file", input({ type: "file", class: "unseen", onChange: readTemplate }))),
      ),
      problem(draft.error),
      div({ class: "actions" }, button({ class: "primary" }, "Save, and start grading")),
    );
  },
};
