// Drawing a tree of boxes on the canvas, and finding the box at a point.
import { byId } from "./format.js";
import { KINDS } from "./model.js";

/** @typedef {import("./model.js").Box} Box */
/** @typedef {import("./model.js").Model} Model */

const ROW = 20;
const MARGIN = 8;
const HUES = [0, 16, 200, 95]; // by kind

/** @returns {boolean} */
function isDark() {
  return document.documentElement.classList.contains("dark");
}

/** @param {number} kind @param {number} shade from 0 to 27 @returns {string} */
export function colourOfKind(kind, shade) {
  const [base, isInlined] = [kind % KINDS.length, kind >= KINDS.length];
  if (!base) return isDark() ? "#3c414c" : "#d9dbdf";
  const saturation = (base === 1 ? 88 : 58) - (isDark() ? 26 : 0);
  const lightness = isDark() ? (isInlined ? 25 : 36) : isInlined ? 86 : 72;
  return `hsl(${HUES[base] + shade} ${saturation}% ${lightness}%)`;
}

/** @param {number} change from -1 to 1 @returns {string} */
export function colourOfChange(change) {
  const strength = Math.sqrt(Math.min(Math.abs(change), 1));
  const lightness = isDark() ? 24 + 20 * strength : 91 - 27 * strength;
  return `hsl(${change > 0 ? 2 : 215} ${strength > 1e-4 ? 75 : 0}% ${lightness}%)`;
}

export class Graph {
  /** @param {Model} model @param {Box} root */
  constructor(model, root) {
    this.model = model;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("graph"));
    this.scroller = byId("scroller");
    this.zoomed = this.selected = root;
    /** @type {Box | null} */
    this.hovered = null;
    /** @type {{box: Box, x: number, width: number}[]} */
    this.placed = [];
    this.largestChange = 0;
  }

  /** Shows a box at the full width, with its ancestors above it. @param {Box} target */
  zoom(target) {
    const full = this.scroller.clientWidth - 2 * MARGIN;
    const scale = full / (target.value || 1);
    this.zoomed = target;
    this.placed = [];
    for (let box = target.parent; box; box = box.parent) this.placed.push({ box, x: MARGIN, width: full });
    for (let pending = [target], box; (box = pending.pop()); ) {
      this.placed.push({ box, x: MARGIN + (box.left - target.left) * scale, width: box === target ? full : box.value * scale });
      for (const child of this.model.children(box)) if (child.value * scale >= 0.7) pending.push(child);
    }
    const rows = this.placed.reduce((most, { box }) => Math.max(most, box.depth + 1), 0);
    this.largestChange = this.placed.reduce((most, { box }) => Math.max(most, Math.abs(box.value - box.before)), 0);
    byId("extent").style.height = `${Math.max(rows * ROW + 2 * MARGIN, this.scroller.clientHeight)}px`;
    this.draw();
  }

  /** @param {Box} box */
  select(box) {
    const { scroller } = this;
    this.selected = box;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, (box.depth + 2) * ROW - scroller.clientHeight), box.depth * ROW);
    if (this.placed.some((place) => place.box === box)) this.draw();
    else this.zoom(box.parent && box.value * 500 > box.parent.value ? box.parent : box);
  }

  /** @param {number} x @param {number} y in the canvas @returns {Box | null} */
  boxAt(x, y) {
    const depth = Math.floor((y + this.scroller.scrollTop - MARGIN) / ROW);
    return this.placed.find((place) => place.box.depth === depth && x >= place.x && x < place.x + place.width)?.box ?? null;
  }

  /** @param {Box} box @returns {string} */
  colour(box) {
    const { data, metric, matches } = this.model;
    if (matches?.[box.frame]) return isDark() ? "#9333c4" : "#e08af5";
    if (metric.baseline) return colourOfChange((box.value - box.before) / (this.largestChange || 1));
    return colourOfKind(data.frameKinds[box.frame] ?? 0, (Math.imul(data.frameNames[box.frame], 2654435761) >>> 8) % 28);
  }

  draw() {
    const { canvas, scroller, model } = this;
    const [width, height] = [scroller.clientWidth, scroller.clientHeight];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const ink = getComputedStyle(document.body).color;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px ui-monospace, Menlo, Consolas, monospace";
    const character = pen.measureText("m").width;

    for (const { box, x, width: size } of this.placed) {
      const y = MARGIN + box.depth * ROW - scroller.scrollTop;
      if (y < -ROW || y > height) continue;
      const shown = size > 2 ? size - 1 : size;
      pen.globalAlpha = model.matches && !model.matches[box.frame] ? 0.4 : box.depth < this.zoomed.depth ? 0.55 : 1;
      pen.fillStyle = this.colour(box);
      pen.fillRect(x, y, shown, ROW - 1);
      pen.fillStyle = pen.strokeStyle = ink;
      const [name, room] = [model.name(box.frame), Math.floor((size - 8) / character)];
      if (room >= 3) pen.fillText(name.length > room ? `${name.slice(0, room - 1)}\u2026` : name, x + 4, y + 14, size - 6);
      pen.globalAlpha = 1;
      if (box === this.hovered || (box === this.selected && box.parent)) pen.strokeRect(x + 0.5, y + 0.5, Math.max(shown - 1, 1), ROW - 2);
    }
  }
}
