// Choosing a range of time with the pointer, on anything that shows time.
import { amount } from "../base/format.js";
import { change, state } from "../base/state.js";
import { hideTooltip, showTooltip } from "../base/tooltip.js";
import { describeRange, writeRange } from "../model/range.js";

/** @typedef {import("../model/range.js").Range} Range */
/** @typedef {{range: Range, value: number, unit: string}} Spot what is under the pointer */

const LEAST_DRAG = 3;

/**
 * @param {HTMLElement} surface @param {import("../model/data.js").Buckets} buckets
 * @param {(x: number, y: number) => Spot} spotAt by shares of the surface's width and height
 * @param {boolean} clickChooses the spot; else a click clears the range
 */
export function makeDraggable(surface, buckets, spotAt, clickChooses) {
  /** @type {{range: Range, x: number, y: number, hasMoved: boolean, timeBefore: string} | null} */
  let anchor = null;
  let preview = 0;
  const spotOf = (/** @type {PointerEvent} */ event) => {
    const { left, top, width, height } = surface.getBoundingClientRect();
    return spotAt((event.clientX - left) / width, (event.clientY - top) / height);
  };
  const spanning = (/** @type {Range} */ a, /** @type {Range} */ b) => ({ first: Math.min(a.first, b.first), last: Math.max(a.last, b.last) });

  surface.onpointerdown = (event) => {
    if (event.button) return;
    anchor = { range: spotOf(event).range, x: event.clientX, y: event.clientY, hasMoved: false, timeBefore: state.time };
    surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    const { range, value, unit } = spotOf(event);
    if (!anchor) return showTooltip(event, [describeRange(buckets, range), amount(value, unit)]);
    anchor.hasMoved ||= Math.hypot(event.clientX - anchor.x, event.clientY - anchor.y) >= LEAST_DRAG;
    if (!anchor.hasMoved) return;
    const dragged = spanning(anchor.range, range);
    showTooltip(event, [describeRange(buckets, dragged)]);
    cancelAnimationFrame(preview);
    preview = requestAnimationFrame(() => change({ time: writeRange(buckets, dragged) }, "preview"));
  };
  surface.onpointerup = surface.onpointercancel = (event) => {
    if (!anchor) return;
    const time = anchor.hasMoved || clickChooses ? writeRange(buckets, spanning(anchor.range, spotOf(event).range)) : "";
    cancelAnimationFrame(preview);
    change({ time: event.type === "pointercancel" ? anchor.timeBefore : time });
    anchor = null;
    hideTooltip();
  };
  surface.onpointerleave = hideTooltip;
}
