// Keyboard shortcuts, declared in the markup: data-key="i" or data-key="ctrl+enter e".
// A key focuses a field and clicks anything else. Plain keys rest while the user types.

const FIELDS = "input, textarea, select";

function keyName(event) {
  const key = event.key.toLowerCase();
  if (!event.ctrlKey && !event.metaKey) return key;
  return event.shiftKey ? `ctrl+shift+${key}` : `ctrl+${key}`;
}

function activate(target) {
  if (target.matches(FIELDS)) target.focus();
  else target.click();
}

document.addEventListener("keydown", (event) => {
  if (!event.key || event.altKey || event.isComposing || event.defaultPrevented) return;
  const dialog = document.querySelector("dialog[open]");
  const key = keyName(event);
  const typing = event.target.matches(FIELDS);
  if (typing && key === "escape" && !dialog) event.target.blur();
  if (typing && !key.startsWith("ctrl+")) return;
  const target = [...(dialog ?? document).querySelectorAll("[data-key]")].find(
    (candidate) => candidate.closest("dialog") === dialog && candidate.dataset.key.split(" ").includes(key),
  );
  if (!target) return;
  event.preventDefault();
  // A key that is held down must not sign one study after another.
  if (!event.repeat) activate(target);
});
