// The keyboard.
import { byId } from "../base/dom.js";
import { change, state } from "../base/state.js";

/** @param {Record<string, () => void>} shortcuts those of every view @param {() => import("../views/view.js").View} view */
export function listenToKeys(shortcuts, view) {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("help-toggle").onclick = () => help.showModal();
  help.onclick = () => help.close();

  // The keys that follow a click are meant for the view, and Enter must not press the button again.
  document.addEventListener("click", ({ target, detail }) => {
    if (detail && !help.open && target instanceof Element && target.closest("button")) byId("scroller").focus({ preventScroll: true });
  });
  document.onkeydown = (event) => {
    const { key, target } = event;
    const isTyping = target instanceof HTMLInputElement || (target instanceof HTMLSelectElement && key !== "Escape");
    const isBrowsers = event.metaKey || event.ctrlKey !== event.altKey; // both together are AltGr
    if (isTyping || isBrowsers || help.open || (key === "Enter" && target instanceof HTMLButtonElement)) return;
    if (key.startsWith("Arrow")) byId("scroller").focus({ preventScroll: true });

    if (key === "?") help.showModal();
    else if (Object.hasOwn(shortcuts, key)) shortcuts[key]();
    else if (!view().press(key)) {
      if (key !== "Escape" || !state.time) return;
      change({ time: "" });
    }
    event.preventDefault();
  };
}
