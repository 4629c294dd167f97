// Shows a discovery run's progress, and its result once there is one.

import { api } from "../api.js";

const EVERY_MS = 700;
const bar = document.getElementById("progress");
const status = document.getElementById("state");

async function look() {
  try {
    const { state, done, total } = await api(bar.dataset.source, { background: true });
    if (state !== "queued" && state !== "running") return location.reload();
    if (total) bar.value = done / total;
    status.textContent = state === "queued" ? "Waiting for its turn." : "You can leave this page: the run goes on.";
  } catch (error) {
    status.textContent = error.message;
    if (error.status === 404) return;
  }
  setTimeout(look, EVERY_MS);
}

look();
