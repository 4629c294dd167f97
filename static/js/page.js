// What every page does.

import { localiseTimes } from "./dom.js";
import { watchSignIn } from "./session.js";
import "./shortcuts.js";

localiseTimes(document);
watchSignIn();

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
});
