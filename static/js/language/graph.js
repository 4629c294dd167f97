// Narrows the graph's table to what is searched for. Nothing typed leaves the page.

import { plural } from "../dom.js";

const search = document.getElementById("search");
const onlyDetected = document.getElementById("only-detected");
// Loosely enough that "Opacities" and "oedema" find their findings.
const fold = (text) => text.toLowerCase().replace(/[oa]e/g, "e").replaceAll("-", " ");

function narrow() {
  const words = fold(search.value).split(/\s+/).map((word) => word.replace(/(?<=...)(ies|es|s)$/, ""));
  const matches = (wording) => words.every((word) => wording.includes(word));
  let shown = 0;
  for (const group of document.querySelectorAll(".graph tbody")) {
    const rows = [...group.querySelectorAll("[data-words]")];
    for (const row of rows) {
      const wanted = !onlyDetected.checked || "detected" in row.dataset;
      row.hidden = !(wanted && fold(row.dataset.words).split("|").some(matches));
      if (row.id && !row.hidden) shown += 1;
    }
    group.hidden = rows.every((row) => row.hidden);
  }
  document.getElementById("shown").textContent = plural(shown, "finding");
  document.getElementById("no-match").hidden = Boolean(document.querySelector(".graph tbody:not([hidden])"));
}

search.addEventListener("input", narrow);
onlyDetected.addEventListener("change", narrow);
// A link to a finding must not lead to a hidden row.
addEventListener("hashchange", () => {
  const row = document.querySelector(":target");
  if (!row?.hidden) return;
  search.value = "";
  onlyDetected.checked = false;
  narrow();
  row.scrollIntoView();
});
narrow();
