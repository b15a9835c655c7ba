// One strip of activity over time, with the chosen range on it.
import { KINDS, colourOfBar, themeColour } from "../base/colours.js";
import { element, freshPen } from "../base/dom.js";
import { clamp } from "../base/format.js";
import { sumOf } from "../model/sums.js";
import { makeDraggable } from "./drag.js";

/** @typedef {import("../model/selection.js").Selection} Selection */

/** A track stacks these from the bottom: what the search matches, and the rest by the kind of its leaf. */
export const LAYERS = KINDS.length + 1;
const BAR = 2; // pixels, at least

/** @param {Selection} selection @returns {(row: number) => number} */
export function layerOfRow(selection) {
  const [{ rowNodes, nodeFrames, frameKinds }, under] = [selection.profile, selection.matches()?.under];
  return (row) => (under?.[rowNodes[row]] ? 0 : (rowNodes[row] && frameKinds[nodeFrames[rowNodes[row]]] % KINDS.length) || KINDS.length);
}

export class Track {
  element = element("div", "", "track");
  #canvas = this.element.appendChild(element("canvas"));
  #window = this.element.appendChild(element("div", "", "window"));
  /** @type {Float64Array[]} */
  #layers = [];
  #bucketsPerBar = 1;

  /** @param {Selection} selection @param {import("../model/data.js").Buckets} buckets */
  constructor(selection, buckets) {
    this.selection = selection;
    this.buckets = buckets;
    makeDraggable(this.element, buckets, (x) => {
      const bucket = clamp(Math.floor(x * buckets.count), 0, buckets.count - 1);
      const first = bucket - (bucket % this.#bucketsPerBar);
      const last = Math.min(first + this.#bucketsPerBar, buckets.count) - 1;
      const value = this.#layers.reduce((sum, layer) => sum + sumOf(layer.subarray(first, last + 1)), 0);
      return { range: { first, last }, value, unit: selection.metric().unit };
    }, false);
  }

  /** @param {Float64Array[]} layers by bucket @returns {number} the height of the highest bar */
  fill(layers) {
    this.#layers = layers;
    this.#bucketsPerBar = Math.ceil((BAR * this.buckets.count) / (this.element.clientWidth || 1));
    return this.#bars().reduce((most, bar) => Math.max(most, bar.reduce((sum, value) => sum + value)), 0);
  }

  /** @returns {number[][]} by bar and layer. They are means, since the last bar may have fewer buckets. */
  #bars() {
    const size = this.#bucketsPerBar;
    return Array.from({ length: Math.ceil(this.buckets.count / size) }, (_, bar) =>
      this.#layers.map((layer) => sumOf(layer.subarray(bar * size, (bar + 1) * size)) / Math.min(size, layer.length - bar * size)));
  }

  /** @param {number} ceiling the value at its top */
  paint(ceiling) {
    const { clientWidth, clientHeight } = this.element;
    const pen = freshPen(this.#canvas, clientWidth, clientHeight);
    const colours = [themeColour("match-ink"), ...[1, 2, 3, 0].map(colourOfBar)];
    const edge = (/** @type {number} */ bar) => Math.round((bar * this.#bucketsPerBar * clientWidth * devicePixelRatio) / this.buckets.count) / devicePixelRatio;
    this.#bars().forEach((bar, at) => {
      let y = clientHeight;
      bar.forEach((value, layer) => {
        // A lone sample must not go unseen.
        const height = Math.max((value / ceiling) * clientHeight, value && y === clientHeight ? 1 : 0) || 0;
        pen.fillStyle = colours[layer];
        pen.fillRect(edge(at), (y -= height), edge(at + 1) - edge(at), height);
      });
    });
  }

  showRange() {
    const range = this.selection.range();
    const share = (/** @type {number} */ count) => `${(100 * count) / this.buckets.count}%`;
    this.#window.hidden = !range;
    if (range) Object.assign(this.#window.style, { left: share(range.first), width: share(range.last + 1 - range.first) });
  }
}
