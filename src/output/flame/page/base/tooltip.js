// The lines of text that follow the mouse.
import { byId, element } from "./dom.js";

/** @param {PointerEvent} event @param {string[]} lines none to hide it */
export function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !lines.length || event.pointerType === "touch";
  tooltip.replaceChildren(...lines.map((line) => element("div", line)));
  const fitsBelow = event.clientY + 18 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8))}px`;
  tooltip.style.top = `${event.clientY + (fitsBelow ? 18 : -8 - tooltip.offsetHeight)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
