// What the students were given and what the teacher looks for. Each text is typed, or dropped as a file.

import { call } from "./api.js";
import { classPath, complain } from "./state.js";
import { action, field, radio, tags } from "./ui.js";

const { details, div, fieldset, input, label, legend, summary } = tags;

/** @param {Settings} settings @returns {Task} */
export const taskOf = ({ assignment, template, words, answer, source }) => ({
  assignment: assignment ?? "",
  template: template ?? "",
  fewest: words?.[0] ?? "",
  most: words?.[1] ?? "",
  ...answerOf(answer),
  sources: source.length ? [...source] : [""],
});

/** @param {Settings["answer"]} answer */
const answerOf = (answer) => ({ answer: [answer ?? ""].flat().join("\n"), arePoints: Array.isArray(answer) });

/** The task's part of a request for settings. @param {Task} task */
export function requestOf({ assignment, template, fewest, most, answer, arePoints, sources }) {
  const words = [fewest, most].map((limit) => (limit === "" ? null : Number(limit)));
  const points = answer.split("\n").map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, "")).filter((line) => line.trim());
  return { assignment, template, words: words.some((limit) => limit !== null) ? words : null, answer: arePoints ? points : answer, source: sources };
}

/** @param {string} path @param {File} file @param {Record<string, string>} fields */
export function read(path, file, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ file, ...fields })) body.append(name, value);
  return call("POST", path, body);
}

/** A part of the form that takes a file, dropped on it or chosen with its button. @param {string} text @param {(file: File) => Promise<unknown>} take @param {Props} props @param {...Child} content */
export function takingFile(text, take, props, ...content) {
  /** @param {FileList | null} [files] */
  const takeFirst = (files) => files?.length && take(files[0]).catch(complain);
  /** @param {ControlEvent} event */
  const onChange = (event) => {
    takeFirst(event.target.files);
    event.target.value = "";
  };
  /** @param {ControlEvent} event */
  const onDrag = (event) => {
    const isOver = event.type === "dragover" && Boolean(event.dataTransfer?.types.includes("Files"));
    /** @type {HTMLElement} */ (event.currentTarget).classList.toggle("over", isOver);
    if (event.type === "drop") takeFirst(event.dataTransfer?.files);
  };
  const chooser = label({ class: "button chooser" }, text, input({ type: "file", class: "unseen", onChange }));
  return div({ ...props, class: ["takes-file", props.class], onDragover: onDrag, onDragleave: onDrag, onDrop: onDrag }, chooser, ...content);
}

/** @param {string} name @param {string} what @param {Record<string, any>} object @param {string} key @param {string} hint */
function textField(name, what, object, key, hint) {
  const take = async (/** @type {File} */ file) => (object[key] = (await read("text", file)).text);
  return takingFile(`Take ${what} from a file`, take, {}, field(name, object, key, { tag: "textarea", rows: 4, dir: "auto", hint }));
}

/** @param {Task} task */
function answerField(task) {
  const take = async (/** @type {File} */ file) => Object.assign(task, answerOf((await read(classPath("/read/answer"), file)).answer));
  const hint = task.arePoints ? "One on each line. Students are told which they made, and which they missed." : "Students do not see it.";
  return takingFile("Take the answer from a file", take, {},
    field("A model answer, or key points", task, "answer", { tag: "textarea", rows: 4, dir: "auto", hint: `It helps most with short answers. ${hint}` }),
    fieldset(
      { class: "choices" },
      legend({ class: "unseen" }, "What this is"),
      radio("answer", !task.arePoints, () => (task.arePoints = false), "It is one answer"),
      radio("answer", task.arePoints, () => (task.arePoints = true), "Each line is a key point"),
    ),
  );
}

/** @param {Task} task @param {Settings} saved */
export function taskEditor(task, saved) {
  const { sources } = task;
  const hint = "What students copy from it earns them nothing. Quoting it is fine.";
  return [
    textField("The task", "the task", task, "assignment", "As the students saw it. It helps to spot essays on something else."),
    div(
      { class: "pair" },
      div(
        { class: "stack" },
        sources.map((_, index) => textField(index ? `Source ${index + 1}` : "The source that they read", index ? `source ${index + 1}` : "the source", sources, String(index), index ? "Empty it to remove it." : hint)),
        sources.at(-1) && action("Add another source", () => sources.push(""), { class: "plain" }),
      ),
      answerField(task),
    ),
    details(
      { open: Boolean(saved.template || saved.words) || undefined },
      summary("Word limits, and a sheet that they wrote into"),
      div({ class: "fields" }, field("Fewest words", task, "fewest", { type: "number", min: 0 }), field("Most words", task, "most", { type: "number", min: 1 })),
      textField("The empty sheet", "the sheet", task, "template", "Your headings and questions earn the students nothing."),
    ),
  ];
}
