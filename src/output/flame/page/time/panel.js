// The part of the page that shows time: the whole's track, its axis, the chosen range, and the threads or the heat map.
import { isDark } from "../base/colours.js";
import { byId, element } from "../base/dom.js";
import { amount, clamp, seconds } from "../base/format.js";
import { change, state } from "../base/state.js";
import { readRange, writeRange } from "../model/range.js";
import { remembered } from "../model/selection.js";
import { sumByBucket } from "../model/sums.js";
import { HeatMap } from "./heat.js";
import { ThreadTracks } from "./threads.js";
import { LAYERS, Track, layerOfRow } from "./track.js";

const DETAILS = ["threads", "heat"];
const TICK_ROOM = 70; // pixels

export class TimePanel {
  #flag = /** @type {HTMLInputElement} */ (byId("range"));

  /** @param {import("../model/selection.js").Selection} selection @param {import("../model/data.js").Buckets} buckets */
  constructor(selection, buckets) {
    const look = () => `${isDark()} ${this.track.element.clientWidth} ${devicePixelRatio}`;
    this.selection = selection;
    this.buckets = buckets;
    this.track = new Track(selection, buckets);
    this.threads = new ThreadTracks(selection, buckets, look);
    this.heat = new HeatMap(selection, buckets);
    this.layers = remembered(() => [selection.series(), selection.threads(), selection.matches()], () => {
      const [layerOf, threads, { rowThreads }] = [layerOfRow(selection), selection.threads(), selection.profile];
      return sumByBucket(selection.series(), buckets.count, LAYERS, (row) => (threads[rowThreads[row]] ? layerOf(row) : -1));
    });
    this.paint = remembered(() => [this.layers(), look()], () => {
      this.track.paint(this.track.fill(this.layers()));
      this.#drawAxis();
    });

    byId("time").hidden = false;
    byId("whole").append(this.track.element);
    for (const name of DETAILS) byId(`show-${name}`).onclick = () => this.toggle(name);
    byId("clear-range").onclick = () => change({ time: "" });
    this.#flag.onfocus = () => this.#flag.select();
    this.#flag.onchange = () => {
      const range = readRange(buckets, this.#flag.value);
      change({ time: range ? writeRange(buckets, range) : this.#flag.value.trim() && state.time });
    };
  }

  /** @param {string} name one of DETAILS */
  toggle(name) {
    change({ tracks: state.tracks === name ? "" : name });
  }

  /** Moves the range by its own length. @param {1 | -1} direction */
  shift(direction) {
    const range = this.selection.range();
    if (!range) return;
    const step = clamp(direction * (range.last + 1 - range.first), -range.first, this.buckets.count - 1 - range.last);
    change({ time: writeRange(this.buckets, { first: range.first + step, last: range.last + step }) });
  }

  #drawAxis() {
    const { width, first, count } = this.buckets;
    const least = (width * count * TICK_ROOM) / (this.track.element.clientWidth || 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
    const ticks = [];
    for (let tick = Math.ceil((first * width) / step); tick * step < (first + count) * width - least / 2; tick++) {
      const label = element("span", `${seconds(BigInt(Math.round(tick * step)))} s`);
      label.style.left = `${(100 * ((tick * step) / width - first)) / count}%`;
      ticks.push(label);
    }
    byId("axis").replaceChildren(...ticks);
  }

  draw() {
    const range = this.selection.range();
    for (const name of DETAILS) {
      byId(name).hidden = state.tracks !== name;
      byId(`show-${name}`).ariaPressed = String(state.tracks === name);
    }
    byId("time").classList.toggle("detailed", DETAILS.includes(state.tracks));
    byId("whole-label").textContent = /** @type {HTMLSelectElement} */ (byId("thread")).selectedOptions[0]?.text ?? "";
    this.paint();
    this.track.showRange();
    if (state.tracks === "threads") this.threads.draw();
    if (state.tracks === "heat") this.heat.draw(this.layers());
    this.#flag.value = range ? `--time ${writeRange(this.buckets, range)}` : "";
    byId("clear-range").hidden = !range;
    byId("duration").textContent = amount((range ? range.last + 1 - range.first : this.buckets.count) * this.buckets.width, "nanoseconds");
  }
}
