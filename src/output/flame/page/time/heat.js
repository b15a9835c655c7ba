// The heat map. Time runs down each column and then on to the next, which shows what repeats within a second.
import { colourOfHeat, themeColour } from "../base/colours.js";
import { byId, freshPen } from "../base/dom.js";
import { amount, clamp } from "../base/format.js";
import { sumOf } from "../model/sums.js";
import { makeDraggable } from "./drag.js";

/** @typedef {import("../model/data.js").Buckets} Buckets */

const MOST_CELLS_IN_COLUMN = 50;

/** @param {Buckets} buckets @returns {number} the nanoseconds of a column: a second, unless there would be too few or too many */
function chooseColumn({ width, count }) {
  let span = 1e6;
  while (span < 10 * width || (width * count) / span > (span < 1e9 ? 50 : 400)) span *= 10;
  return span;
}

export class HeatMap {
  #canvas = /** @type {HTMLCanvasElement} */ (byId("heat-map"));
  /** @type {Float64Array[]} */
  #layers = [];

  /** @param {import("../model/selection.js").Selection} selection @param {Buckets} buckets */
  constructor(selection, buckets) {
    const span = chooseColumn(buckets);
    const perColumn = Math.round(span / buckets.width);
    this.selection = selection;
    this.buckets = buckets;
    this.rows = Math.min(perColumn, MOST_CELLS_IN_COLUMN);
    this.perCell = perColumn / this.rows;
    /** The buckets of the first column that come before the page's. */
    this.skipped = buckets.first % perColumn;
    this.columns = Math.ceil((this.skipped + buckets.count) / perColumn);
    byId("heat-end").textContent = `+${amount(span, "nanoseconds")}`;
    byId("heat-key").textContent = `${amount(span / this.rows, "nanoseconds")} a cell`;
    makeDraggable(this.#canvas, buckets, (x, y) => {
      const column = Math.floor((x * buckets.count + this.skipped) / perColumn);
      const cell = clamp(column, 0, this.columns - 1) * this.rows + clamp(Math.floor(y * this.rows), 0, this.rows - 1);
      const [first, last] = [this.#startOf(cell), this.#startOf(cell + 1) - 1].map((bucket) => clamp(bucket, 0, buckets.count - 1));
      return { range: { first, last }, value: this.#valueOf(cell), unit: selection.metric().unit };
    }, true);
  }

  /** @param {number} cell @returns {number} its first bucket, which may lie outside the page's */
  #startOf(cell) {
    return cell * this.perCell - this.skipped;
  }

  /** @param {number} cell @returns {number} */
  #valueOf(cell) {
    const [from, to] = [cell, cell + 1].map((edge) => Math.max(this.#startOf(edge), 0));
    return this.#layers.reduce((sum, layer) => sum + sumOf(layer.subarray(from, to)), 0);
  }

  /** @param {Float64Array[]} layers those of a track. During a search, it shows only what matches. */
  draw(layers) {
    const { clientWidth, clientHeight } = this.#canvas;
    const [pen, range] = [freshPen(this.#canvas, clientWidth, clientHeight), this.selection.range()];
    const perBucket = clientWidth / this.buckets.count; // so that the columns lie under their time in the track
    const [width, height] = [this.rows * this.perCell * perBucket, clientHeight / this.rows];
    this.#layers = this.selection.matches() ? layers.slice(0, 1) : layers;
    const values = Array.from({ length: this.columns * this.rows }, (_, cell) => this.#valueOf(cell));
    // A steady load is only half as hot as it gets.
    const busy = values.filter(Boolean).sort((a, b) => a - b);
    const [most, empty] = [Math.max(busy[busy.length - 1], 2 * busy[busy.length >> 1]), themeColour("panel")];
    values.forEach((value, cell) => {
      const [first, end] = [this.#startOf(cell), this.#startOf(cell + 1)];
      if (end <= 0 || first >= this.buckets.count) return;
      const [x, y] = [Math.floor(cell / this.rows) * width - this.skipped * perBucket, (cell % this.rows) * height];
      pen.globalAlpha = !range || (end > range.first && first <= range.last) ? 1 : 0.35;
      pen.fillStyle = value ? colourOfHeat(value / most) : empty;
      pen.fillRect(Math.round(x), y, Math.round(x + width) - Math.round(x) - +(width > 5), height);
    });
  }
}
