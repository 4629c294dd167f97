import { startAddendum } from "./addendum.js";
import { sameText, unsavedCopy } from "./autosave.js";
import { askAboutConflict } from "./conflict.js";
import { startEditing } from "./editing.js";
import { startExports } from "./exports.js";
import { startFindingCard } from "./finding-card.js";
import { startSigning } from "./signing.js";
import { nextStudyUrl, study } from "./study.js";
import { startViewer } from "./viewer.js";
import { startViewCorrection } from "./views.js";

startViewer();
startFindingCard();

const editor = document.querySelector(".editor") && startEditing();
if (editor) {
  startSigning(editor);
  startViewCorrection(editor);
}
startExports(() => editor?.autosave.save());
document.getElementById("next")?.setAttribute("href", nextStudyUrl());

const addendumForm = document.getElementById("addendum-form");
if (addendumForm) {
  startAddendum(addendumForm);
  // It was signed while this reader's last edits were still unsaved.
  const left = unsavedCopy.get();
  if (left && !sameText(left.text, study.report)) askAboutConflict(study, left.text, unsavedCopy);
  else unsavedCopy.clear();
}
