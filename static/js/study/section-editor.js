// One section of the report: a textarea over its highlighted copy.

import { api } from "../api.js";
import { debounced } from "../dom.js";
import { highlight } from "../keywords.js";

const LABEL_AFTER_MS = 150;

/** Fires "input" when the text changes, "marked" when the marks do, and "pick" for a keyword. */
export class SectionEditor extends EventTarget {
  #textarea;
  #marks;
  #markedText;

  constructor(box, text, mentions) {
    super();
    this.#textarea = box.querySelector("textarea");
    this.#marks = box.querySelector("div");
    this.#textarea.value = text;
    this.#textarea.readOnly = false;
    // A textarea turns CR LF into LF, which moves every later offset.
    this.#mark(text, mentions);
    if (this.text !== text) this.#relabel();

    const relabelSoon = debounced(() => this.#relabel(), LABEL_AFTER_MS);
    this.#textarea.addEventListener("input", () => {
      this.#mark(this.text, carriedOver(this.mentions, this.#markedText, this.text));
      relabelSoon();
      this.dispatchEvent(new Event("input"));
    });
    this.#textarea.addEventListener("click", () => this.#pick(true));
    this.#textarea.addEventListener("keyup", ({ key }) => key?.startsWith("Arrow") && this.#pick(false));
  }

  get text() {
    return this.#textarea.value;
  }

  /** As if typed, so that Ctrl+Z takes it back. */
  set text(text) {
    if (text === this.text) return;
    const focused = document.activeElement;
    this.#textarea.focus({ preventScroll: true });
    this.#textarea.select();
    document.execCommand(text ? "insertText" : "delete", false, text);
    this.#textarea.blur();
    focused.focus({ preventScroll: true });
  }

  #mark(text, mentions) {
    this.#markedText = text;
    this.mentions = mentions;
    highlight(this.#marks, text, mentions);
    this.dispatchEvent(new Event("marked"));
  }

  async #relabel() {
    const { text } = this;
    // Without a connection the carried-over marks stay, and autosave tells the reader.
    const reading = await api("/api/label", { json: { text } }).catch(() => null);
    if (reading && text === this.text) this.#mark(text, reading.mentions);
  }

  #pick(clicked) {
    const caret = Array.from(this.text.slice(0, this.#textarea.selectionStart)).length;
    const mention = this.mentions.find(({ start, end }) => start <= caret && caret <= end);
    if (mention) this.dispatchEvent(new CustomEvent("pick", { detail: { finding: mention.finding, clicked } }));
  }
}

/** The mentions outside the edit, moved along, so that marks do not flicker until the labeler answers. */
function carriedOver(mentions, before, after) {
  const [old, now] = [Array.from(before), Array.from(after)];
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  while (head < shorter && old[head] === now[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const shift = now.length - old.length;
  return mentions.flatMap((mention) => {
    if (mention.end <= head) return [mention];
    return mention.start >= old.length - tail ? [{ ...mention, start: mention.start + shift, end: mention.end + shift }] : [];
  });
}
