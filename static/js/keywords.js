// The browser's twin of the `highlight` macro.

import { element } from "./dom.js";

/** Fill `container` with `text`, its mentions marked. Offsets count code points, not UTF-16 units. */
export function highlight(container, text, mentions) {
  const points = Array.from(text);
  const slice = (start, end) => points.slice(start, end).join("");
  const parts = document.createDocumentFragment();
  let done = 0;
  for (const { start, end, finding, category, status } of mentions.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const attributes = {
      class: "keyword",
      "data-finding": finding,
      "data-category": category,
      "data-status": status,
      title: `${finding}: ${status} (${category})`,
    };
    parts.append(slice(done, start), element("mark", attributes, slice(start, end)));
    done = end;
  }
  parts.append(slice(done));
  container.replaceChildren(parts);
}
