// Giving a mark on each line of the rubric: by picking a cell, or by typing it and pressing Enter.

import { whileUnsaved } from "./state.js";
import { action, tags } from "./ui.js";

const { div, fieldset, input, legend, p, span, strong } = tags;
const MOST_BUTTONS = 21;
const MOST_CELLS = 6;

/** @param {Line} line */
export const isDescribed = (line) => Object.keys(line.descriptions).length > 0;

/** A fine scale has cells only for the scores that are described. @param {Line} line @returns {Mark[]} */
function choicesOf({ levels, min, max, step, descriptions }) {
  if (levels.length) return levels;
  const length = Math.round((max - min) / step) + 1;
  const described = Object.keys(descriptions).map(Number).sort((x, y) => x - y);
  if (described.length && length > MOST_CELLS) return described;
  return length > MOST_BUTTONS ? [] : Array.from({ length }, (_, index) => Number((min + index * step).toFixed(6)));
}

/** The mark that was typed, or null. A level's points, or the start of its name, will do. @param {string} text @param {Line} line */
function markOf(text, { levels, points, min, max, step }) {
  const typed = text.trim().toLowerCase();
  if (!typed) return null;
  if (levels.length) {
    const begun = levels.filter((level) => level.toLowerCase().startsWith(typed));
    return begun.find((level) => level.toLowerCase() === typed) ?? levels[points.indexOf(Number(typed))] ?? (begun.length === 1 ? begun[0] : null);
  }
  const number = Number(typed.replace(",", "."));
  const steps = (number - min) / step;
  return number >= min && number <= max && Math.abs(steps - Math.round(steps)) < 1e-6 ? number : null;
}

/** @param {number} index */
export function focusMark(index) {
  // On a tablet, this would raise the keyboard over the essay.
  if (matchMedia("(pointer: coarse)").matches) return;
  Vue.nextTick().then(() => document.getElementById(`mark-${index}`)?.focus({ preventScroll: index === 0 }));
}

export const Marks = {
  // `onEnter` is for Enter in a box that nothing was typed into. `suggested` says which marks are the program's.
  props: ["rubric", "marks", "suggested", "disabled", "onMark", "onEnter"],
  /** @param {{ rubric: Line[], marks: Mark[], suggested?: boolean[], disabled?: boolean, onMark: (index: number, mark: Mark) => void, onEnter?: (index: number) => void }} props @param {import("vue").SetupContext} context */
  setup(props, { expose }) {
    const typed = Vue.reactive(/** @type {Record<number, string>} */ ({}));
    const wrong = Vue.ref(-1);
    whileUnsaved(() => Object.values(typed).some((text) => text.trim()));

    /** @param {number} index @param {Mark} mark */
    function give(index, mark) {
      typed[index] = "";
      wrong.value = -1;
      props.onMark(index, mark);
    }

    /** @param {Line} line @param {number} index */
    function submit(line, index) {
      const box = /** @type {HTMLInputElement} */ (document.getElementById(`mark-${index}`));
      const mark = markOf(box.value, line);
      if (mark !== null) give(index, mark);
      else if (box.value.trim()) {
        wrong.value = index;
        box.select();
      } else props.onEnter?.(index);
    }

    // Give the marks that were typed without Enter, and say whether all of them were valid.
    function giveTyped() {
      return props.rubric.every((line, index) => {
        if (typed[index]?.trim()) submit(line, index);
        return !typed[index]?.trim();
      });
    }
    expose({ giveTyped });

    /** @param {Line} line @param {number} index */
    function row(line, index) {
      const [choices, given, name] = [choicesOf(line), props.marks[index] ?? null, line.name || "Grade"];
      const range = line.levels.join(", ") || `${line.min} to ${line.max}${line.step === 1 ? "" : `, in steps of ${line.step}`}`;
      const isSuggested = given !== null && props.suggested?.[index];
      const isShown = given === null || choices.includes(given);
      /** @param {Mark} mark @param {number} place */
      const choice = (mark, place) => action(
        isDescribed(line) ? [strong(mark, place in line.points && span({ class: "worth" }, line.points[place])), span(line.descriptions[String(mark)])] : String(mark),
        () => give(index, mark),
        { "aria-pressed": mark === given, disabled: props.disabled, tabindex: -1, dir: "auto" },
      );
      return fieldset(
        { class: ["marks", { suggested: isSuggested, cells: isDescribed(line) }] },
        legend({ dir: "auto" }, name, line.weight !== 1 && span({ class: "quiet" }, ` × ${Number(line.weight.toFixed(2))}`), isSuggested && span({ class: "quiet" }, " · suggested")),
        div({ class: "choices" }, choices.map(choice)),
        div(
          { class: "typed" },
          !isShown && span({ class: "given" }, given),
          input({
            id: `mark-${index}`,
            value: typed[index] ?? "",
            placeholder: choices.length ? "or type" : `${line.min}–${line.max}`,
            inputmode: line.levels.length ? "text" : "decimal",
            enterkeyhint: "done",
            autocomplete: "off",
            "aria-label": `${name}: type ${range}, then Enter.${given === null ? "" : ` Now ${given}.`}`,
            "aria-invalid": wrong.value === index,
            onInput: (event) => (typed[index] = event.target.value),
            onKeydown: (event) => onKey(event, line, index),
          }),
          (!choices.length || typed[index]) && action("Set", () => submit(line, index), { tabindex: -1 }),
        ),
        wrong.value === index && p({ class: "problem", role: "alert" }, `Type one of: ${range}.`),
      );
    }

    /** @param {ControlEvent} event @param {Line} line @param {number} index */
    function onKey(event, line, index) {
      if (event.key === "Enter" && !(event.repeat || event.ctrlKey || event.metaKey)) submit(line, index);
      const other = index + ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0);
      if (other === index || !props.rubric[other]) return;
      event.preventDefault();
      focusMark(other);
    }

    return () => div(props.rubric.map(row));
  },
};
