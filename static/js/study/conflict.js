// Someone else got there first. Nothing is overwritten unless the reader, having seen both, says so.

import { addendumCopy } from "./addendum.js";
import { leaveTo } from "../session.js";
import { answerOf } from "./study.js";

const asText = ({ findings, impression }) => `Findings: ${findings}\n\nImpression: ${impression}`;

/** Ends by reloading the page, as the images and scores may have changed too. */
export async function askAboutConflict(current, mine, unsavedCopy) {
  const dialog = document.getElementById("conflict");
  const signed = current.status === "signed";
  const editor = current.edited_by ? `${current.edited_by} has saved other text` : "The study has been drafted again";
  dialog.querySelector("#conflict-cause").textContent = signed
    ? `${current.signed_by} has signed it, so it cannot change.`
    : `${editor}. It stays in the history, whichever you choose.`;
  dialog.querySelector("#conflict-theirs").textContent = asText(current.report);
  dialog.querySelector("#conflict-mine").textContent = asText(mine);
  dialog.querySelector("[value=mine]").textContent = signed ? "Start an addendum with mine" : "Save mine as the next revision";

  let choice;
  while (!choice) choice = await answerOf(dialog);
  unsavedCopy.clear();
  if (choice === "mine" && signed) addendumCopy.set(asText(mine));
  else if (choice === "mine") unsavedCopy.set({ text: mine, revision: current.revision, sent: [] });
  await leaveTo(location.pathname);
}
