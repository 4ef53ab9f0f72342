// Giving a mark on each line of the rubric: by a button, or by typing it and pressing Enter.

import { action, tags } from "./ui.js";

const { div, fieldset, input, legend, p, span } = tags;
const MOST_BUTTONS = 21;

function choicesOf({ levels, min, max, step }) {
  if (levels.length) return levels;
  const length = Math.round((max - min) / step) + 1;
  return length > MOST_BUTTONS ? [] : Array.from({ length }, (_, at) => Number((min + at * step).toFixed(6)));
}

// The mark that was typed, or null. The start of a level's name will do.
function markOf(text, { levels, min, max, step }) {
  const typed = text.trim().toLowerCase();
  if (!typed) return null;
  if (levels.length) {
    const begun = levels.filter((level) => level.toLowerCase().startsWith(typed));
    return begun.find((level) => level.toLowerCase() === typed) ?? (begun.length === 1 ? begun[0] : null);
  }
  const number = Number(typed.replace(",", "."));
  const steps = (number - min) / step;
  return number >= min && number <= max && Math.abs(steps - Math.round(steps)) < 1e-6 ? number : null;
}

export function focusMark(at) {
  // On a tablet, this would raise the keyboard over the essay.
  if (matchMedia("(pointer: coarse)").matches) return;
  Vue.nextTick(() => document.getElementById(`mark-${at}`)?.focus({ preventScroll: true }));
}

export const Marks = {
  // `onEnter` is for Enter in a box that nothing was typed into.
  props: ["rubric", "marks", "onMark", "onEnter"],
  setup(props) {
    const typed = Vue.reactive({});
    const wrong = Vue.ref(null);

    function give(at, mark) {
      typed[at] = "";
      wrong.value = null;
      props.onMark(at, mark);
    }

    function onKey(event, line, at) {
      if (event.key !== "Enter" || event.repeat) return;
      const mark = markOf(event.target.value, line);
      if (mark !== null) give(at, mark);
      else if (event.target.value.trim()) {
        wrong.value = at;
        event.target.select();
      } else props.onEnter?.(at);
    }

    function row(line, at) {
      const [choices, given, name] = [choicesOf(line), props.marks[at] ?? null, line.name || "Grade"];
      const range = line.levels.join(", ") || `${line.min} to ${line.max}${line.step === 1 ? "" : `, in steps of ${line.step}`}`;
      return fieldset(
        { class: "marks" },
        legend({ dir: "auto" }, name, line.weight !== 1 && span({ class: "quiet" }, ` × ${line.weight}`)),
        div(
          choices.map((mark) => action(String(mark), () => give(at, mark), { "aria-pressed": mark === given, tabindex: -1 })),
          !choices.length && given !== null && span({ class: "given" }, given),
          input({
            id: `mark-${at}`,
            value: typed[at] ?? "",
            placeholder: choices.length ? "or type" : `${line.min}–${line.max}`,
            inputmode: line.levels.length ? "text" : "decimal",
            enterkeyhint: "done",
            autocomplete: "off",
            "aria-label": `${name}: type ${range}, then Enter.${given === null ? "" : ` Now ${given}.`}`,
            "aria-invalid": wrong.value === at,
            onInput: (event) => (typed[at] = event.target.value),
            onKeydown: (event) => onKey(event, line, at),
          }),
          !choices.length && action("Set", () => onKey({ key: "Enter", target: document.getElementById(`mark-${at}`) }, line, at), { tabindex: -1 }),
        ),
        wrong.value === at && p({ class: "problem", role: "alert" }, `Type one of: ${range}.`),
      );
    }

    return () => div(props.rubric.map(row));
  },
};
