import { api } from "../api.js";
import { leaveTo, tabMemory } from "../session.js";
import { reporting, study, studyUrl } from "./study.js";

export const addendumCopy = tabMemory(`addendum ${study.id}`);

export function startAddendum(form) {
  const field = form.elements.text;
  field.value = addendumCopy.get() ?? "";
  field.addEventListener("input", () => addendumCopy.set(field.value));
  form.addEventListener(
    "submit",
    reporting(async () => {
      if (!confirm("Sign this addendum? It cannot be changed afterwards.")) return;
      await api(`${studyUrl}/addenda`, { json: { text: field.value } });
      addendumCopy.clear();
      await leaveTo(location.pathname);
    }),
  );
}
