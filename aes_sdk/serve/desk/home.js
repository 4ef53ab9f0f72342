// The first screen: a new class, a sample, and the classes so far.

import { call } from "./api.js";
import { choicesKey } from "./download.js";
import { Dropzone } from "./dropzone.js";
import { complain, sendUnsent, show, tell } from "./state.js";
import { local } from "./storage.js";
import { action, ask, badge, busy, count, go, heading, tags } from "./ui.js";

const { a, div, h2, li, ol, p, section, span, strong, ul } = tags;
const STEPS = [
  ["Grade a few", "About 25 essays, without seeing what the program thinks."],
  ["Check the rest", "It suggests grades as you would give them, and says which to read first."],
  ["Hand them back", "Grades and comments for Canvas or Moodle, a workbook, or pages to print."],
];

export const Home = {
  setup() {
    const classes = Vue.shallowRef(/** @type {ClassSummary[] | null} */ (null));
    const concerns = Vue.reactive(/** @type {Record<string, Concerns>} */ ({}));
    const load = () => call("GET", "classes").then((found) => (classes.value = found.classes), complain);
    let isShown = true;
    Vue.onBeforeUnmount(() => (isShown = false));

    // One class after another, so that the list does not wait for every essay to be read.
    async function countConcerns() {
      for (const { id } of classes.value ?? []) {
        if (isShown) concerns[id] = await call("GET", `classes/${id}/concerns`).catch(() => null);
      }
    }
    load().then(countConcerns);

    /** @param {Class} room @param {string} screen */
    function open(room, screen) {
      show(room);
      go(`#/${room.id}/${screen}`);
    }

    /** @param {ClassSummary} room */
    async function remove(room) {
      const learners = (classes.value ?? []).filter((other) => other.settings.learns_from.includes(room.id)).length;
      const text = `Its ${count(room.essay_count, "essay")}, grades and comments will be deleted for good.` +
        (learners ? ` Its grades will no longer guide ${count(learners, "other class", "other classes")}.` : "");
      if (!(await ask(`Delete “${room.settings.title}”?`, text, "Delete the class"))) return;
      await sendUnsent();
      await call("DELETE", `classes/${room.id}`).then(() => {
        delete local[choicesKey(room.id)];
        tell("The class is deleted.");
      }, complain);
      load();
    }

    /** @param {Concerns} concerns */
    const warning = ({ essays, unread }) => badge("concern", `${count(essays, "essay")} with a concern${unread ? ": read today" : ""}`);
    /** @param {ClassSummary} room */
    const item = (room) => li(
      { key: room.id },
      div(
        a({ href: `#/${room.id}/${room.settings.rubric.length ? "class" : "essays"}`, dir: "auto" }, room.settings.title),
        concerns[room.id]?.essays > 0 && warning(concerns[room.id]),
        span({ class: "quiet" }, `${count(room.essay_count, "essay")} · begun ${new Date(room.created).toLocaleDateString("en", { dateStyle: "medium" })}`),
      ),
      action("Delete", () => remove(room), { class: "plain", "aria-label": `Delete ${room.settings.title}` }),
    );

    const trySample = () => call("POST", "sample-class").then((room) => open(room, "essays"), complain);

    return () => div(
      { class: "narrow" },
      heading("Grade some essays. Get a draft for the rest."),
      classes.value === null && busy("Opening…"),
      classes.value && classes.value.length > 0 && section(h2("Your classes"), ul({ class: "classes" }, classes.value.map(item))),
      section(
        h2("Start a class"),
        Vue.h(Dropzone, {
          path: "classes",
          title: "Drop the essays here",
          hint: "The zip from Canvas, Moodle or another platform, Word or PDF files, a spreadsheet, or Moodle's grading worksheet.",
          onDone: (/** @type {Class} */ room) => open(room, "essays"),
        }),
        p({ class: "centred" }, "No essays at hand? ", action("Try a sample class", trySample)),
      ),
      ol({ class: "how" }, STEPS.map(([title, text]) => li(strong(title), span(text)))),
    );
  },
};
