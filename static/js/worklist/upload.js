// Sends files in batches, then follows the drafting, all shown in one card.

import { api, ApiError, csrfToken, refusal, UNREACHABLE } from "../api.js";
import { element, pause, percent, plural } from "../dom.js";
import { guardLeaving } from "../session.js";

const BATCH_BYTES = 64 * 2 ** 20;
const BATCH_FILES = 200;
const POLL_MS = 500;
const RETRY_MS = 3000;
const MOST_TRIES = 10;
const UNREADABLE = "The browser cannot read it. Check that it is still there and that you may open it.";

/** `onProgress` is called whenever another study has its outcome. */
export async function upload(files, card, onProgress) {
  const view = new UploadCard(card);
  let sending = true;
  guardLeaving(() => sending);
  try {
    const { id } = await api("/api/uploads", { method: "POST" });
    const unsent = await sendAll(`/api/uploads/${id}/files`, files, view);
    let state = await patiently(() => api(`/api/uploads/${id}/finish`, { method: "POST" }));
    sending = false;
    while (true) {
      if (view.showDrafting(state, unsent)) onProgress();
      if (state.done) break;
      await pause(POLL_MS);
      state = await patiently(() => api(`/api/uploads/${id}`, { background: true }));
    }
    const [only, ...others] = state.studies;
    const nothingToTell = !others.length && !state.skipped.length && !unsent.length;
    const onlyUpload = card.parentElement?.children.length === 1;
    if (only?.state === "drafted" && nothingToTell && onlyUpload) location.assign(`/studies/${only.study_id}`);
  } catch (error) {
    view.showFailure(error);
  } finally {
    sending = false;
  }
}

/** Returns the files that could not be sent, as {file, reason}. */
async function sendAll(url, files, view) {
  const readable = [];
  const unsent = [];
  for (const { path, file } of files) {
    if (await canRead(file)) readable.push({ path, file });
    else unsent.push({ file: path, reason: UNREADABLE });
  }
  const total = bytesOf(readable) || 1;
  let sent = 0;
  for (const batch of batches(readable)) {
    const showShare = (share) => view.showSending(readable.length, (sent + share * bytesOf(batch)) / total);
    try {
      await patiently(() => send(url, batch, showShare));
    } catch (error) {
      if (error.status !== 413 && error.status !== 422) throw error;
      unsent.push(...batch.map(({ path }) => ({ file: path, reason: error.message })));
    }
    sent += bytesOf(batch);
  }
  return unsent;
}

/** One file that is gone would otherwise fail its whole batch, and look like a lost connection. */
async function canRead(file) {
  return Boolean(await file?.slice(0, 1).arrayBuffer().catch(() => null));
}

function bytesOf(files) {
  return files.reduce((sum, { file }) => sum + file.size, 0);
}

function* batches(files) {
  let batch = [];
  for (const next of files) {
    if (batch.length === BATCH_FILES || (batch.length && bytesOf(batch) + next.file.size > BATCH_BYTES)) {
      yield batch;
      batch = [];
    }
    batch.push(next);
  }
  if (batch.length) yield batch;
}

/** Not `fetch`, which cannot tell how much has been sent. */
function send(url, batch, showShare) {
  const form = new FormData();
  for (const { path, file } of batch) form.append("files", file, path);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.setRequestHeader("X-CSRF-Token", csrfToken());
    request.upload.onprogress = (event) => showShare(event.loaded / event.total);
    request.onload = () => (request.status < 300 ? resolve() : reject(refusal(request.status, request.responseText)));
    request.onerror = () => reject(new ApiError(0, UNREACHABLE));
    request.send(form);
  });
}

/** Waits out a busy server or a dropped connection. */
async function patiently(attempt) {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (tries === MOST_TRIES || ![0, 429, 502, 503, 504].includes(error.status)) throw error;
      await pause(RETRY_MS);
    }
  }
}

class UploadCard {
  #title = element("h2", { "aria-live": "polite" }, "Starting the upload");
  #bar = element("progress", { "aria-label": "Progress of the upload" });
  #close = element("button", { class: "small quiet push", hidden: "" }, "Close");
  #outcomes = element("ul", { class: "outcomes", tabindex: 0, "aria-label": "What became of the files" });
  #settled = -1;

  constructor(card) {
    card.append(element("div", { class: "row" }, this.#title, this.#close), this.#bar, this.#outcomes);
    this.#close.addEventListener("click", () => card.remove());
  }

  showSending(count, share) {
    this.#title.textContent = `Sending ${plural(count, "file")}: ${percent(share)}`;
    this.#bar.value = share;
  }

  /** Returns whether there is news. */
  showDrafting({ done, studies, skipped }, unsent) {
    const drafted = studies.filter(({ state }) => state === "drafted");
    const refused = studies.filter(({ state }) => state === "refused");
    const left = [...unsent, ...skipped];
    const settled = drafted.length + refused.length;
    if (done) {
      const counts = [
        `${plural(drafted.length, "study", "studies")} drafted`,
        refused.length && `${refused.length} refused`,
        left.length && `${plural(left.length, "file")} skipped`,
      ];
      this.#end(counts.filter(Boolean).join(", "));
    } else if (studies.length) {
      this.#title.textContent = `Drafting: ${settled} of ${plural(studies.length, "study", "studies")} done`;
      this.#bar.value = settled / studies.length;
    } else {
      this.#title.textContent = "Sorting the files into studies";
      this.#bar.removeAttribute("value");
    }
    if (settled === this.#settled && !done) return false;
    this.#settled = settled;
    this.#outcomes.replaceChildren(
      ...refused.map(({ files, reason }) => outcome("error", "Refused", explained(files, reason))),
      ...drafted.map(({ files, study_id }) =>
        outcome("success", "Drafted", element("a", { href: `/studies/${study_id}` }, files.join(", "))),
      ),
      ...left.map(({ file, reason }) => outcome("warning", "Skipped", explained([file], reason))),
    );
    return true;
  }

  showFailure(error) {
    this.#end("The upload was interrupted");
    const advice = "Sending the same files again is safe: no study is drafted twice.";
    this.#bar.after(element("p", { class: "notice error", role: "alert" }, `${error.message} ${advice}`));
  }

  #end(title) {
    this.#title.textContent = title;
    this.#bar.hidden = true;
    this.#close.hidden = false;
  }
}

function explained(files, reason) {
  return files.every((file) => reason.includes(file)) ? reason : `${files.join(", ")}: ${reason}`;
}

function outcome(tone, state, content) {
  return element("li", {}, element("span", { class: `chip ${tone}` }, state), element("span", {}, content));
}
