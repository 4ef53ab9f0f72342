// Ties a launch to this tab without a cookie, so that nobody can put another person into their own
// session. For the same reason the session's token goes on in the tab's storage, and in no address.

import { keysIn, session } from "../../desk/storage.js";

const { state, address, id_token } = Object.fromEntries([...document.querySelectorAll("input")].map((input) => [input.name, input.value]));
const [LOGIN, LAUNCH, PERSON] = [`aes-login-${state}`, "aes-launch-", "aes-person"];
const AGAIN = "Open the assignment again from your course.";

/** @param {string} message */
function refuse(message) {
  /** @type {HTMLElement} */ (document.querySelector("h1")).textContent = "This could not be opened";
  /** @type {HTMLElement} */ (document.getElementById("problem")).textContent = message;
}

function begin() {
  session[LOGIN] = "begun";
  location.replace(address);
}

async function finish() {
  if (!session[LOGIN]) return refuse(`This launch did not begin in this tab. ${AGAIN}`);
  delete session[LOGIN];
  const headers = { "Content-Type": "application/json" };
  const answer = await (await fetch("session", { method: "POST", headers, body: JSON.stringify({ state, id_token }) })).json();
  if (answer.error) return refuse(answer.error.message);
  // On a shared computer, leave nothing of whoever had this tab before.
  if (session[PERSON] !== answer.person) {
    for (const key of keysIn(session, LAUNCH)) delete session[key];
  }
  session[PERSON] = answer.person;
  session[LAUNCH + answer.class] = answer.token;
  location.replace(answer.page);
}

if (address) begin();
else finish().catch(() => refuse(`The service did not answer. ${AGAIN}`));
