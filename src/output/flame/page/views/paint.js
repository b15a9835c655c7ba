// Painting the part of a graph that is in sight.
import { colourOfChange, colourOfKind, themeColour } from "../base/colours.js";
import { freshPen } from "../base/dom.js";
import { shortened } from "../base/names.js";
import { ROW } from "./layout.js";

/** @typedef {import("../model/boxes.js").Box} Box */
/** @typedef {import("../model/selection.js").Selection} Selection */

/** @param {Selection} selection @param {Box} box @returns {string} */
function colourOfBox({ profile }, { frame, value, before }) {
  if (profile.data.comparison) return colourOfChange((value - before) / (Math.max(value, before) || 1));
  return colourOfKind(profile.frameKinds[frame] ?? 0, (Math.imul(profile.frameNames[frame], 2654435761) >>> 8) % 28);
}

/**
 * @param {HTMLCanvasElement} canvas @param {HTMLElement} scroller @param {Selection} selection
 * @param {import("./layout.js").Layout} layout @param {Box | null} chosen @param {Box | null} hovered
 */
export function paintGraph(canvas, scroller, selection, { places, dust, top }, chosen, hovered) {
  const { clientWidth, clientHeight, scrollTop } = scroller;
  const [ink, found, matches] = [themeColour("ink"), themeColour("match"), selection.matches()];
  const pen = freshPen(canvas, clientWidth, clientHeight);
  canvas.style.height = `${clientHeight}px`;
  pen.font = "12px ui-monospace, Menlo, Consolas, monospace";
  const character = pen.measureText("m").width;

  pen.fillStyle = themeColour("rule");
  for (const { x, width, row } of dust) pen.fillRect(x, top + row * ROW - scrollTop, width - 1, ROW - 1);
  for (const { box, x, width, row, isContext } of places) {
    const y = top + row * ROW - scrollTop;
    if (y < -ROW || y > clientHeight) continue;
    const [shown, isMatch] = [width > 2 ? width - 1 : width, matches?.frames[box.frame]];
    pen.globalAlpha = matches && !isMatch ? 0.42 : isContext ? 0.55 : 1;
    pen.fillStyle = isMatch ? found : colourOfBox(selection, box);
    pen.beginPath();
    pen.roundRect(x, y, shown, ROW - 1, width > 8 ? 2.5 : 0);
    pen.fill();

    pen.globalAlpha = Math.min(1, pen.globalAlpha + 0.25);
    pen.fillStyle = pen.strokeStyle = ink;
    const room = Math.floor((width - 8) / character);
    const label = room >= 3 ? shortened(selection.profile.name(box.frame), room) : "";
    if (label) pen.fillText(label, x + 4, y + 14, width - 6);
    if (box.before && !box.value) pen.fillRect(x + 4, y + 10, label.length * character, 1);

    pen.globalAlpha = 1;
    pen.lineWidth = box === chosen ? 2 : 1;
    if (box === hovered || box === chosen) pen.stroke();
  }
}
