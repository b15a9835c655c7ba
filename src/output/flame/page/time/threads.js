// A track for each thread, the busiest first, all on one scale.
import { byId, element } from "../base/dom.js";
import { counted, percent } from "../base/format.js";
import { change, state } from "../base/state.js";
import { remembered } from "../model/selection.js";
import { sumByBucket, sumOf } from "../model/sums.js";
import { LAYERS, Track, layerOfRow } from "./track.js";

const TRACKS_AT_ONCE = 24;

export class ThreadTracks {
  #most = TRACKS_AT_ONCE;

  /** @param {import("../model/selection.js").Selection} selection @param {import("../model/data.js").Buckets} buckets @param {() => string} look changes when all must be painted again */
  constructor(selection, buckets, look) {
    this.selection = selection;
    this.buckets = buckets;
    this.lanes = remembered(() => [selection.series(), this.#most], () => this.#makeLanes());
    this.paint = remembered(() => [this.lanes(), selection.matches(), look()], () => this.#paint());
  }

  /** @returns {{thread: number, label: HTMLElement, track: Track}[]} */
  #makeLanes() {
    const totals = this.selection.threadTotals();
    const whole = sumOf(totals);
    const busy = [...totals.keys()].filter((thread) => totals[thread]).sort((a, b) => totals[b] - totals[a]);
    const lanes = busy.slice(0, this.#most).map((thread) => {
      const { name, process, id, key } = this.selection.profile.threads[thread];
      const label = element("button", "", "lane");
      label.append(element("span", name || "[unknown]"), element("small", id), element("small", percent(totals[thread], whole), "share"));
      label.title = process && process !== name ? `${name}, in ${process}` : name;
      label.onclick = () => change({ thread: state.thread === key ? "" : key });
      return { thread, label, track: new Track(this.selection, this.buckets) };
    });
    const more = element("button", `Show more of the ${counted(busy.length, "thread")}`, "more");
    more.hidden = busy.length <= this.#most;
    more.onclick = () => {
      this.#most *= 4;
      this.draw();
    };
    byId("threads").replaceChildren(...lanes.flatMap(({ label, track }) => [label, track.element]), more);
    return lanes;
  }

  #paint() {
    const { selection } = this;
    const { threads, rowThreads } = selection.profile;
    const [lanes, layerOf, laneOfThread] = [this.lanes(), layerOfRow(selection), new Int32Array(threads.length).fill(-1)];
    lanes.forEach(({ thread }, lane) => (laneOfThread[thread] = lane));
    const sums = sumByBucket(selection.series(), this.buckets.count, lanes.length * LAYERS, (row) =>
      laneOfThread[rowThreads[row]] < 0 ? -1 : laneOfThread[rowThreads[row]] * LAYERS + layerOf(row));
    const ceiling = lanes.reduce((most, { track }, lane) => Math.max(most, track.fill(sums.slice(lane * LAYERS, (lane + 1) * LAYERS))), 0);
    for (const { track } of lanes) track.paint(ceiling);
  }

  draw() {
    this.paint();
    for (const { thread, label, track } of this.lanes()) {
      label.ariaPressed = String(!!state.thread && !!this.selection.threads()[thread]);
      track.showRange();
    }
  }
}
