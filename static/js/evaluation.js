// Follows the runs that are under way, and opens each one's result when it ends.

import { api } from "./api.js";
import { element } from "./dom.js";

const POLL_MS = 1000;
let typing = false;

document.addEventListener("input", () => (typing = true));

function show(banner, { state, done, total }) {
  if (state !== "queued" && state !== "running") return end(banner, state);
  Object.assign(banner.querySelector("progress"), { max: total || 1, value: done });
  const counted = total ? `${done} of ${total} studies` : "Reading the set";
  banner.querySelector("[data-count]").textContent = state === "queued" ? "Queued" : counted;
}

function end(banner, state) {
  const href = `/admin/evaluation?${state === "done" ? `run=${banner.dataset.run}` : "manage=true"}`;
  banner.replaceWith(
    element("p", { class: "notice info", role: "status" }, element("a", { href }, `The run is ${state}.`)),
  );
  // Leaving the page would lose a form that is half filled in.
  if (!typing) location.assign(href);
}

async function follow() {
  const banners = document.querySelectorAll("[data-run]");
  if (!banners.length) return;
  try {
    const runs = await api("/admin/evaluation/progress", { background: true });
    for (const banner of banners) show(banner, runs[banner.dataset.run] ?? { state: "deleted" });
  } catch (error) {
    for (const banner of banners) banner.querySelector("[data-count]").textContent = error.message;
  }
  setTimeout(follow, POLL_MS);
}

follow();
