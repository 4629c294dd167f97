// The editor of an unsigned report: typing, and adding or removing a finding with one click.

import { api } from "../api.js";
import { guardLeaving } from "../session.js";
import { Autosave, unsavedCopy } from "./autosave.js";
import { lineOf, markSelected, select } from "./finding-card.js";
import { SectionEditor } from "./section-editor.js";
import { reporting, SECTIONS, study, studyUrl } from "./study.js";

/** Returns the editor's text as a function, and its Autosave. */
export function startEditing() {
  const editors = SECTIONS.map((section) => {
    const mentions = study.mentions.filter((mention) => mention.section === section);
    return new SectionEditor(document.querySelector(`[data-section=${section}]`), study.report[section], mentions);
  });
  const read = () => Object.fromEntries(SECTIONS.map((section, index) => [section, editors[index].text]));
  const write = (text) => SECTIONS.forEach((section, index) => (editors[index].text = text[section]));
  const autosave = new Autosave(read);
  const rows = document.querySelectorAll("[data-score]");

  function isStated(name) {
    const mentions = editors.flatMap((editor) => editor.mentions);
    return mentions.some(({ finding, status }) => status !== "absent" && lineOf(finding).includes(name));
  }

  function showMarks() {
    markSelected();
    for (const row of rows) {
      const button = row.querySelector(".toggle");
      button.textContent = isStated(row.dataset.score) ? "Remove" : "Add";
      button.ariaLabel = `${button.textContent} ${row.dataset.score}`;
    }
  }

  async function toggle(finding) {
    const before = read();
    const after = await api(`${studyUrl}/rewording`, { json: { ...before, finding, stated: !isStated(finding) } });
    if (SECTIONS.some((section) => read()[section] !== before[section])) {
      throw new Error("The text changed meanwhile, so it was left as it is. Click again.");
    }
    write(after);
  }

  for (const editor of editors) {
    editor.addEventListener("input", () => autosave.changed());
    editor.addEventListener("marked", showMarks);
    editor.addEventListener("pick", ({ detail }) => select(detail.finding, { showHeat: detail.clicked }));
  }
  for (const row of rows) {
    row.querySelector(".toggle").addEventListener("click", reporting(() => toggle(row.dataset.score)));
  }
  document.getElementById("save").addEventListener("click", () => autosave.save().catch(() => {}));
  saveBeforeLeaving(autosave);
  showMarks();

  const copy = unsavedCopy.get();
  if (copy) {
    autosave.resume(copy);
    write(copy.text);
    autosave.save().catch(() => {});
  }
  return { read, autosave };
}

function saveBeforeLeaving(autosave) {
  guardLeaving(() => !autosave.isSaved);
  let clickingAgain = false;
  document.addEventListener("click", async (event) => {
    const exit = event.target.closest("a[href^='/'], [action='/sign-out'] button");
    if (!exit || clickingAgain || autosave.isSaved || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    // If saving fails, the browser asks before leaving, but would export the older text unasked.
    const saved = await autosave.save().then(() => true, () => false);
    clickingAgain = true;
    if (saved || !exit.closest(".exports")) exit.click();
    clickingAgain = false;
  });
}
