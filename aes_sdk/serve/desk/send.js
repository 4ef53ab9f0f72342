// The screens for a class that a course's assignment has opened: the students' page, and sending grades.

import { call, failureIn } from "./api.js";
import { classPath, complain, reload } from "./state.js";
import { action, busy, count, heading, link, nameOf, problem, tags, tick } from "./ui.js";

/**
 * @typedef {{ id: string, name: string, essay: number | null }} Who
 * @typedef {Who & { grade: string, key: string, comment: string, replaces: string }} Posting
 * @typedef {Who & { reason: string, code: string }} Unsent
 * @typedef {{ sent: Posting[], left: Unsent[], remarks: string[], wait: number | null, problem: string | null }} Planned
 */

const { a, details, div, h2, label, li, option, p, section, select, span, strong, summary, ul } = tags;
const MOST_DRAFTS = 10;
const MOST_TRIES = 12; // In a row, without one grade arriving.

/** @param {number} seconds */
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export const HandIns = {
  setup() {
    const settings = Vue.ref(/** @type {{ drafts: number, is_open: boolean, shows_marks: boolean } | null} */ (null));
    const said = Vue.ref("");
    const path = classPath("/lti");
    let saving = Promise.resolve();
    const load = () => call("GET", path).then((found) => (settings.value = found));

    function save() {
      const wanted = { ...settings.value };
      said.value = "Saving…";
      saving = saving.then(() => call("PUT", path, wanted)).then(() => "Saved", (error) => `Not saved. ${failureIn(error).message}`).then((text) => {
        said.value = text;
      });
    }

    load().catch(complain);
    /** @param {number} times */
    const choice = (times) => option({ value: times, selected: times === settings.value?.drafts }, ["None", "Once"][times] ?? `${times} times`);
    return () => settings.value && section(
      { class: "card stack", onChange: save },
      h2("The students' page"),
      p("Students hand in by opening this assignment in the course. They see the task from the Rubric step."),
      label(
        "Feedback on drafts ",
        select({ onChange: (/** @type {ControlEvent} */ event) => Object.assign(settings.value ?? {}, { drafts: Number(event.target.value) }) }, Array.from({ length: MOST_DRAFTS + 1 }, (_, times) => choice(times))),
      ),
      p({ class: "quiet" }, "The program writes it as soon as they hand in, and you do not see it first. It has no grade, level or key point. Every version comes to you here."),
      tick("Students can hand in", settings.value, "is_open"),
      tick("Once a student's grade is sent, also show them their marks and marked-up essay there", settings.value, "shows_marks"),
      p({ class: "quiet", role: "status" }, said.value),
    );
  },
};

export const Send = {
  setup() {
    const wanted = Vue.reactive({ comments: true, overwrite: false });
    const plan = Vue.shallowRef(/** @type {Planned | null} */ (null));
    const run = Vue.reactive({ isOn: false, done: 0, total: 0, wait: 0, problem: "", refused: /** @type {[Posting, string][]} */ ([]) });
    const path = classPath("/lti/grades");
    let [asked, isShown] = [0, true];

    async function look() {
      const turn = ++asked;
      plan.value = null;
      while (isShown && turn === asked) {
        const found = await call("GET", `${path}?comments=${wanted.comments}&overwrite=${wanted.overwrite}`)
          .catch((error) => ({ wait: null, problem: failureIn(error).message }));
        if (turn !== asked) return;
        plan.value = found;
        if (found.wait === null) return;
        await pause(found.wait || 1);
      }
    }

    /** Each request posts a few grades, and the service knows which have arrived. @param {Posting[]} lines */
    async function post(lines) {
      let tries = 0;
      while (isShown) {
        const { sent, refused, wait, problem: cause } = await call("POST", path, { ...wanted, keys: lines.map((line) => line.key) });
        const left = lines.filter((line) => !sent.includes(line.key) && !(line.key in refused));
        for (const line of lines) if (line.key in refused) run.refused.push([line, refused[line.key]]);
        tries = left.length < lines.length ? 0 : tries + 1;
        // If the platform fails on one student, the others must still get their turn.
        lines = tries ? [...left.slice(1), ...left.slice(0, 1)] : left;
        Object.assign(run, { done: run.total - left.length, wait, problem: cause ?? "" });
        if (wait === null) return;
        if (tries === MOST_TRIES) return Object.assign(run, { problem: "The grades are not getting through just now. Send the rest later: nothing goes twice." });
        await pause(wait);
      }
    }

    /** @param {Posting[]} lines */
    async function send(lines) {
      Object.assign(run, { isOn: true, done: 0, total: lines.length, wait: 0, problem: "", refused: [] });
      await post(lines).catch((error) => (run.problem = `${failureIn(error).message} Send the rest later: nothing goes twice.`));
      run.isOn = false;
      await Promise.all([reload(), look()]);
    }

    Vue.watch(wanted, look, { immediate: true });
    Vue.onUnmounted(() => (isShown = false));

    /** @param {Who} student @param {string} text @param {...Child} more */
    const item = (student, text, ...more) => li(
      student.essay === null ? strong(nameOf(student)) : a({ href: link(`essay/${student.essay}`) }, nameOf(student)),
      text && `: ${text}`,
      ...more,
    );
    /** @param {Posting} line */
    const posting = (line) => item(
      line,
      `${line.grade}${line.replaces ? `, in place of “${line.replaces}”` : ""}${line.comment ? "" : ", with no new comment"}`,
      line.comment && p({ class: "quiet", dir: "auto" }, line.comment),
    );

    /** @param {Planned} plan */
    function outcome({ sent, left, remarks, wait, problem: cause }) {
      if (cause) return [problem(cause), div({ class: "actions" }, action("Try again", look))];
      if (wait !== null) return busy(wait > 1 ? `The platform is busy. Trying again in ${count(wait, "second")}…` : "Getting the plan ready…");
      const [done, theirs] = ["already_sent", "already_graded"].map((code) => left.filter((line) => line.code === code));
      const others = left.filter((line) => !done.includes(line) && !theirs.includes(line));
      /** @param {Unsent[]} lines */
      const list = (lines) => ul({ class: "left" }, lines.map((line) => item(line, line.reason)));
      return div(
        { class: "card" },
        h2(sent.length ? `${count(sent.length, "student gets", "students get")} a grade` : done.length ? "All that is ready has been sent" : "There is nothing to send yet"),
        sent.length > 0 && details({ open: sent.length <= 5 }, summary("Who gets what"), ul({ class: "left" }, sent.map(posting))),
        done.length > 0 && details(summary(`${count(done.length, "grade is", "grades are")} in the gradebook`), ul({ class: "left" }, done.map((line) => item(line, "")))),
        theirs.length > 0 && [p(strong(`${count(theirs.length, "grade was", "grades were")} entered or changed in the gradebook, and will be left alone:`)), list(theirs)],
        others.length > 0 && [p(strong(`${count(others.length, "student gets", "students get")} nothing yet:`)), list(others)],
        remarks.length > 0 && ul({ class: "notes" }, remarks.map((remark) => li(remark))),
        div(
          { class: "actions" },
          action("Send grades", () => send(sent), { class: "primary", disabled: !sent.length }),
          sent.length ? span({ class: "quiet" }, "Students see them at once, unless the gradebook hides them.") : action("Look again", look),
        ),
      );
    }

    const progress = () => busy(
      `${run.done} of ${run.total} sent. ${run.wait > 1 ? `Waiting ${count(run.wait, "second")} for the platform. ` : ""}Keep this page open.`,
      run.total ? run.done / run.total : null,
    );

    return () => div(
      { class: "narrow stack" },
      heading("Send grades"),
      p("The grades that you have given or accepted go to this assignment in the course's gradebook."),
      run.isOn ? progress() : [
        tick("Include the comments", wanted, "comments"),
        tick("Replace grades that are entered there already", wanted, "overwrite"),
        problem(run.problem),
        run.refused.length > 0 && div({ class: "problem", role: "alert" }, "The platform refused these:", ul(run.refused.map(([line, words]) => item(line, words)))),
        plan.value ? outcome(plan.value) : busy("Reading the gradebook…"),
      ],
    );
  },
};
