// What every page does.

import { localiseTimes } from "./dom.js";

localiseTimes(document);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
