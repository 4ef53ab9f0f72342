// Takes files, by dropping or choosing, and sends them to a new class or to the open one.

import { call } from "./api.js";
import { action, busy, field, problem, tags } from "./ui.js";

const { div, input, label, p, strong } = tags;
const MOST_FILES = 1000;
const MOST_BYTES = 199 * 2 ** 20;
const FIELDS = { text_column: "Column of the essays", id_column: "Column of the students' ids", sheet: "Sheet" };

// A dropped folder stands for the files in it.
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const own of some) {
      // Some platforms name the student only in the folder, and that name would be lost.
      if (own.isDirectory) throw new Error("This folder has folders in it. Zip it, or drop the zip that it came in.");
      found.push(...(await filesIn(own)));
    }
  }
  return found;
}

export const Dropzone = {
  props: ["path", "title", "hint", "onDone"],
  setup(props) {
    const own = Vue.reactive({ over: false, share: null, error: null, asks: false });
    const options = Vue.reactive({ text_column: "", id_column: "", sheet: "" });
    let files = [];

    async function send(chosen) {
      if (!chosen.length || own.share !== null) return;
      files = chosen;
      own.error = null;
      if (files.length > MOST_FILES || files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
        own.error = "That is over 1,000 files or 200 MB at once. Zip them, or add them in parts.";
        return;
      }
      const form = new FormData();
      files.forEach((file) => form.append("files", file));
      Object.entries(options).forEach(([name, value]) => value && form.append(name, value));
      own.share = 0;
      try {
        props.onDone(await call("POST", props.path, form, (share) => (own.share = share)));
        own.asks = false;
        Object.keys(options).forEach((name) => (options[name] = ""));
      } catch (failure) {
        own.error = failure.message.replace(/`(\w+)`/g, (all, name) => (FIELDS[name] ? `“${FIELDS[name]}” below` : all));
        own.asks ||= own.error !== failure.message;
      }
      own.share = null;
    }

    async function onDrop(event) {
      event.preventDefault();
      own.over = false;
      const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
      const plain = [...event.dataTransfer.files];
      try {
        await send(entries.every(Boolean) ? (await Promise.all(entries.map(filesIn))).flat() : plain);
      } catch (error) {
        own.error = error.message;
      }
    }

    function onChange(event) {
      send([...event.target.files]);
      event.target.value = "";
    }

    const onDragover = (event) => {
      event.preventDefault();
      own.over = true;
    };

    return () => div(
      div(
        { class: ["dropzone", { over: own.over }], onDragover, onDragleave: () => (own.over = false), onDrop },
        p(strong(props.title)),
        p({ class: "quiet" }, props.hint),
        own.share === null
          ? label({ class: "button primary" }, "Choose files", input({ type: "file", multiple: true, class: "unseen", onChange }))
          : own.share < 1 ? busy("Sending the files…", own.share) : busy("Reading the essays…"),
      ),
      problem(own.error),
      own.asks && div(
        { class: "fields" },
        Object.entries(FIELDS).map(([name, text]) => field(text, options, name)),
        action("Try again", () => send(files)),
      ),
    );
  },
};
