// Takes files, by dropping or choosing, and sends them to a new class or to the open one.

import { call, failureIn } from "./api.js";
import { action, busy, field, problem, tags } from "./ui.js";

const { div, input, label, option, p, strong } = tags;
const MOST_FILES = 1000;
const MOST_BYTES = 199 * 2 ** 20;
const FIELDS = { text_column: "Column of the essays", id_column: "Column of the students' ids", sheet: "Sheet" };
const NO_OPTIONS = { text_column: "", id_column: "", sheet: "", teams_assignment: "" };

/** The service's remedies name these fields by their labels. @param {string} text */
const namesAField = (text) => Object.values(FIELDS).some((name) => text.includes(`“${name}”`));

/** @typedef {[path: string, file: File]} Dropped */

/** A folder stands for the files in it, with their paths, which may name the students. @param {FileSystemEntry} entry @returns {Promise<Dropped[]>} */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))]];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return found;
    found.push(...(await Promise.all(children.map(filesIn))).flat());
  }
}

/** @param {FileList | null | undefined} files @returns {Dropped[]} */
const withPaths = (files) => [...(files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);

export const Dropzone = {
  props: ["path", "title", "hint", "notes", "onDone"],
  /** @param {{ path: string, title: string, hint: string, notes?: string[], onDone: (room: Joined) => void }} props */
  setup(props) {
    const zone = Vue.reactive({ over: false, share: /** @type {number | null} */ (null), error: "", asks: false, assignments: /** @type {string[]} */ ([]) });
    const options = Vue.reactive({ ...NO_OPTIONS });
    let files = /** @type {Dropped[]} */ ([]);

    /** @param {Dropped[]} chosen */
    async function send(chosen) {
      if (!chosen.length || zone.share !== null) return;
      if (chosen !== files) options.teams_assignment = "";
      files = chosen;
      zone.assignments = [];
      zone.error = "";
      if (files.length > MOST_FILES || files.reduce((sum, [, file]) => sum + file.size, 0) > MOST_BYTES) {
        zone.error = "That is over 1,000 files or 200 MB at once. Zip them, or add them in parts.";
        return;
      }
      const form = new FormData();
      for (const [path, file] of files) form.append("files", file, path);
      for (const [name, value] of Object.entries(options)) if (value) form.append(name, value);
      zone.share = 0;
      try {
        props.onDone(await call("POST", props.path, form, (share) => (zone.share = share)));
        zone.asks = false;
        Object.assign(options, NO_OPTIONS);
      } catch (error) {
        const failure = failureIn(error);
        zone.error = failure.message;
        if (failure.problem === "choose_teams_assignment") zone.assignments = failure.facts.assignments;
        zone.asks ||= namesAField(zone.error);
      }
      zone.share = null;
    }

    /** @param {DragEvent} event */
    async function onDrop(event) {
      event.preventDefault();
      zone.over = false;
      const entries = [...(event.dataTransfer?.items ?? [])].map((item) => item.webkitGetAsEntry());
      const plain = withPaths(event.dataTransfer?.files);
      try {
        await send(entries.every((entry) => entry !== null) ? (await Promise.all(entries.map(filesIn))).flat() : plain);
      } catch (error) {
        zone.error = error instanceof Error ? error.message : String(error);
      }
    }

    /** @param {ControlEvent} event */
    function onChange(event) {
      send(withPaths(event.target.files));
      event.target.value = "";
    }

    /** @param {ControlEvent} event */
    const onDragover = (event) => {
      event.preventDefault();
      zone.over = true;
    };

    return () => div(
      div(
        { class: ["dropzone", { over: zone.over }], onDragover, onDragleave: () => (zone.over = false), onDrop },
        p(strong(props.title)),
        p({ class: "quiet" }, props.hint),
        zone.share === null
          ? [
            label({ class: "button primary" }, "Choose files", input({ type: "file", multiple: true, class: "unseen", onChange })),
            " ",
            label({ class: "button" }, "Choose a folder", input({ type: "file", webkitdirectory: true, class: "unseen", onChange })),
          ]
          : zone.share < 1 ? busy("Sending the files…", zone.share) : busy("Reading the essays…"),
      ),
      problem(zone.error),
      zone.assignments.length > 0 && div(
        { class: "fields" },
        field("Assignment in Teams", options, "teams_assignment", { tag: "select" }, option({ value: "" }, "Choose one"), zone.assignments.map((value) => option({ value }, value))),
        action("Add its essays", () => send(files), { disabled: !options.teams_assignment }),
      ),
      (zone.asks || props.notes?.some(namesAField)) && div(
        { class: "fields" },
        Object.entries(FIELDS).map(([name, text]) => field(text, options, name)),
        zone.asks ? action("Try again", () => send(files)) : p({ class: "quiet" }, "These apply to the next file that you drop."),
      ),
    );
  },
};
