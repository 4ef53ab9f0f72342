// The task, and how it is graded. The service reads and checks the scales.

import { call } from "./api.js";
import { classPath, complain, sendUnsent, show, state } from "./state.js";
import { action, ask, count, field, go, heading, link, problem, radio, tags, tick } from "./ui.js";

const { button, details, div, fieldset, form, input, label, legend, option, p, summary } = tags;
const KINDS = [
  ["points", "Points", "such as 1 to 6, or 0 to 100"],
  ["levels", "Letters or levels", "such as A to F, or your own words"],
  ["criteria", "Criteria", "several marks that add up"],
];
const STEPS = { 1: "Whole points", 0.5: "Half points", 0.25: "Quarter points" };

const newLine = (max = 6) => ({ name: "", weight: 1, kind: "points", min: 1, max, step: 1, levels: "F, D, C, B, A" });
const scaleOf = (line, kind = line.kind) => (kind === "points" ? `${line.min}:${line.max}:${line.step}` : line.levels);

function lineOf({ name, weight, scale, levels, min, max, step }) {
  const own = levels.length ? { kind: "levels", levels: scale.replaceAll(",", ", ") } : { min, max, step };
  return { ...newLine(), name, weight, ...own };
}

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

export const Rubric = {
  setup() {
    const { id, settings } = state.room;
    const own = Vue.reactive({
      ...formOf(settings),
      title: settings.title,
      earlier: settings.learns_from.at(-1) ?? "",
      isSameTask: settings.learns_from.length > 0,
      error: null,
    });
    const others = Vue.shallowRef([]);
    call("GET", "classes").then(({ classes }) => {
      others.value = classes.filter((room) => room.id !== id && room.settings.rubric.length);
    }, complain);
    const source = () => others.value.find((room) => room.id === own.earlier);

    // A reload does not empty a form that is half filled in.
    const unsaved = `aes-rubric:${id}`;
    Object.assign(own, JSON.parse(sessionStorage[unsaved] ?? "{}"));
    Vue.watch(own, () => (sessionStorage[unsaved] = JSON.stringify({ ...own, error: null })), { flush: "sync" });

    function reuse(event) {
      own.earlier = event.target.value;
      own.isSameTask = false;
      if (source()) Object.assign(own, formOf(source().settings));
    }

    async function readTemplate(event) {
      const body = new FormData();
      body.append("file", event.target.files[0]);
      event.target.value = "";
      await call("POST", "text", body).then(({ text }) => (own.template = text), complain);
    }

    async function save(discard) {
      const limit = (text) => (text === "" ? null : Number(text));
      const criteria = own.criteria.map((line) => ({ name: line.name, weight: Number(line.weight), scale: scaleOf(line) }));
      own.error = null;
      try {
        await sendUnsent();
        show(await call("PUT", classPath("/settings"), {
          title: own.title,
          ...(own.kind === "criteria" ? { criteria } : { scale: scaleOf(own.plain, own.kind) }),
          assignment: own.assignment,
          template: own.template,
          words: own.fewest === "" && own.most === "" ? null : [limit(own.fewest), limit(own.most)],
          learns_from: own.isSameTask && source() ? [...source().settings.learns_from, own.earlier] : [],
          discard_grades: discard,
        }));
        sessionStorage.removeItem(unsaved);
        go(link("grade"));
      } catch (failure) {
        if (failure.code !== "conflict") own.error = failure.message;
        else if (await ask("Change the rubric?", failure.message, "Delete those marks")) save(true);
      }
    }

    const criterion = (line, at) => fieldset(
      { class: "fields criterion" },
      legend({ class: "unseen" }, `Criterion ${at + 1}`),
      field("Criterion", line, "name", { required: true, maxlength: 200, placeholder: ["Ideas", "Organisation"][at] }),
      field("Marked in", line, "kind", { tag: "select" }, option({ value: "points" }, "Points"), option({ value: "levels" }, "Levels")),
      scaleFields(line, line.kind),
      field("Weight", line, "weight", { type: "number", step: "any", min: 0.001, required: true }),
      own.criteria.length > 1 && action("Remove", () => own.criteria.splice(at, 1), { class: "plain", "aria-label": `Remove criterion ${at + 1}` }),
    );

    const earlier = () => div(
      { class: "card" },
      field("Reuse an earlier task and rubric", own, "earlier", { tag: "select", onChange: reuse },
        option({ value: "" }, "No, start afresh"),
        others.value.map((room) => option({ value: room.id, selected: room.id === own.earlier }, room.settings.title))),
      source()?.agreement?.graded > 0 &&
        tick(`It is the same task: learn from its ${count(source().agreement.graded, "graded essay")} too`, own, "isSameTask"),
    );

    const onSubmit = (event) => {
      event.preventDefault();
      save(false);
    };

    return () => form(
      { class: "narrow stack", onSubmit },
      heading("The task, and how you grade it"),
      others.value.length > 0 && earlier(),
      field("Name of this class", own, "title", { required: true, maxlength: 200, class: "wide" }),
      field("The task", own, "assignment", { tag: "textarea", rows: 4, hint: "As the students saw it. It helps to spot essays on something else. Optional." }),
      fieldset(
        legend("What you give"),
        div({ class: "options" }, KINDS.map(([kind, name, hint]) =>
          radio("kind", own.kind === kind, () => (own.kind = kind), tags.strong(name), tags.span({ class: "quiet" }, hint)))),
        own.kind === "criteria"
          ? [own.criteria.map(criterion), action("Add a criterion", () => own.criteria.push({ ...own.criteria.at(-1), name: "", weight: 1 }))]
          : div({ class: "fields" }, scaleFields(own.plain, own.kind)),
      ),
      details(
        { open: Boolean(settings.template || settings.words) || undefined },
        summary("Word limits, and a sheet that they wrote into"),
        div({ class: "fields" }, field("Fewest words", own, "fewest", { type: "number", min: 0 }), field("Most words", own, "most", { type: "number", min: 1 })),
        field("The empty sheet", own, "template", { tag: "textarea", rows: 4, hint: "Your headings and questions earn the students nothing." }),
        p(label({ class: "button" }, "Take it from a file", input({ type: "file", class: "unseen", onChange: readTemplate }))),
      ),
      problem(own.error),
      div({ class: "actions" }, button({ class: "primary" }, "Save, and start grading")),
    );
  },
};
