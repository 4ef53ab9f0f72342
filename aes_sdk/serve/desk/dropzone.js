// Takes files, by dropping or choosing, and sends them to a new class or to the open one.

import { call, failureIn } from "./api.js";
import { action, busy, field, problem, tags } from "./ui.js";

const { div, input, label, p, strong } = tags;
const MOST_FILES = 1000;
const MOST_BYTES = 199 * 2 ** 20;
const FIELDS = { text_column: "Column of the essays", id_column: "Column of the students' ids", sheet: "Sheet" };
const NO_OPTIONS = { text_column: "", id_column: "", sheet: "" };

/** A dropped folder stands for the files in it. @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return found;
    // Some platforms name the student only in the folder, and that name would be lost.
    if (children.some((child) => child.isDirectory)) throw new Error("This folder has folders in it. Zip it, or drop the zip that it came in.");
    found.push(...(await Promise.all(children.map(filesIn))).flat());
  }
}

export const Dropzone = {
  props: ["path", "title", "hint", "onDone"],
  /** @param {{ path: string, title: string, hint: string, onDone: (room: Joined) => void }} props */
  setup(props) {
    const zone = Vue.reactive({ over: false, share: /** @type {number | null} */ (null), error: "", asks: false });
    const options = Vue.reactive({ ...NO_OPTIONS });
    let files = /** @type {File[]} */ ([]);

    /** @param {File[]} chosen */
    async function send(chosen) {
      if (!chosen.length || zone.share !== null) return;
      files = chosen;
      zone.error = "";
      if (files.length > MOST_FILES || files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
        zone.error = "That is over 1,000 files or 200 MB at once. Zip them, or add them in parts.";
        return;
      }
      const form = new FormData();
      for (const file of files) form.append("files", file);
      for (const [name, value] of Object.entries(options)) if (value) form.append(name, value);
      zone.share = 0;
      try {
        props.onDone(await call("POST", props.path, form, (share) => (zone.share = share)));
        zone.asks = false;
        Object.assign(options, NO_OPTIONS);
      } catch (error) {
        zone.error = failureIn(error).message;
        // The service's remedies name these fields by their labels.
        zone.asks ||= Object.values(FIELDS).some((name) => zone.error.includes(`“${name}”`));
      }
      zone.share = null;
    }

    /** @param {DragEvent} event */
    async function onDrop(event) {
      event.preventDefault();
      zone.over = false;
      const entries = [...(event.dataTransfer?.items ?? [])].map((item) => item.webkitGetAsEntry());
      const plain = [...(event.dataTransfer?.files ?? [])];
      try {
        await send(entries.every((entry) => entry !== null) ? (await Promise.all(entries.map(filesIn))).flat() : plain);
      } catch (error) {
        zone.error = error instanceof Error ? error.message : String(error);
      }
    }

    /** @param {ControlEvent} event */
    function onChange(event) {
      send([...(event.target.files ?? [])]);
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
          ? label({ class: "button primary" }, "Choose files", input({ type: "file", multiple: true, class: "unseen", onChange }))
          : zone.share < 1 ? busy("Sending the files…", zone.share) : busy("Reading the essays…"),
      ),
      problem(zone.error),
      zone.asks && div(
        { class: "fields" },
        Object.entries(FIELDS).map(([name, text]) => field(text, options, name)),
        action("Try again", () => send(files)),
      ),
    );
  },
};
