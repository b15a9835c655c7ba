// A track for each thread, the busiest first, all on one scale.
import { byId, element } from "../base/dom.js";
import { counted, percent } from "../base/format.js";
import { change, state } from "../base/state.js";
import { remembered } from "../model/selection.js";
import { sumByBucket, sumByThread, sumOf } from "../model/sums.js";
import { LAYERS, Track, layerOfRow } from "./track.js";

/** @typedef {{key: string, threads: number[]}} Crew the threads that share a track, and their key in the state */
/** @typedef {Crew & {label: HTMLElement, share: HTMLElement, track: Track}} Lane */

const TRACKS_AT_ONCE = 24;
const MOST_NAMESAKES = 16;

/** @param {Crew} crew @param {Float64Array} byThread @returns {number} */
function valueOfCrew({ threads }, byThread) {
  return threads.reduce((sum, thread) => sum + byThread[thread], 0);
}

export class ThreadTracks {
  #most = TRACKS_AT_ONCE;

  /**
   * @param {import("../model/selection.js").Selection} selection @param {import("../model/data.js").Buckets} buckets
   * @param {() => string} look changes when all must be painted again
   */
  constructor(selection, buckets, look) {
    this.selection = selection;
    this.buckets = buckets;
    this.chosenName = () => state.thread.replace(/^\d*:/, "");
    this.lanes = remembered(() => [selection.series(), this.#most, this.chosenName()], () => this.#makeLanes());
    this.paint = remembered(() => [this.lanes(), selection.matches(), look()], () => this.#paint());
  }

  /** A crowd of one name, such as a build's compilers, shares a track until it is chosen. @returns {Crew[]} */
  #crews() {
    const [{ threads }, totals] = [this.selection.profile, this.selection.threadTotals()];
    /** @type {Map<string, number[]>} */
    const byName = new Map(threads.map(({ name }) => [name, []]));
    threads.forEach(({ name }, thread) => totals[thread] && byName.get(name)?.push(thread));
    const apart = (/** @type {number[]} */ all) => all.map((thread) => ({ key: threads[thread].key, threads: [thread] }));
    const sorted = (/** @type {Crew[]} */ crews) => crews.sort((a, b) => valueOfCrew(b, totals) - valueOfCrew(a, totals));
    const chosen = byName.get(this.chosenName()) ?? [];
    const opened = chosen.length > MOST_NAMESAKES ? chosen : [];
    const others = [...byName].flatMap(([name, all]) => (all === opened ? [] : all.length > MOST_NAMESAKES ? [{ key: `:${name}`, threads: all }] : apart(all)));
    return [...sorted(apart(opened)), ...sorted(others)];
  }

  /** @param {Crew} crew @returns {Lane} */
  #makeLane(crew) {
    const { name, process, id } = this.selection.profile.threads[crew.threads[0]];
    const [label, share] = [element("button", "", "lane"), element("small", "", "share")];
    label.append(element("span", name || "[unknown]"), element("small", crew.threads.length > 1 ? `\u00d7${crew.threads.length}` : id), share);
    label.title = process && process !== name ? `${name}, in ${process}` : name;
    label.onclick = () => change({ thread: state.thread === crew.key ? "" : crew.key });
    return { ...crew, label, share, track: new Track(this.selection, this.buckets) };
  }

  /** @returns {Lane[]} */
  #makeLanes() {
    const crews = this.#crews();
    const lanes = crews.slice(0, this.#most).map((crew) => this.#makeLane(crew));
    const more = element("button", `Show more of the ${counted(crews.length, "track")}`, "more");
    more.hidden = crews.length <= this.#most;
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
    lanes.forEach((lane, at) => lane.threads.forEach((thread) => (laneOfThread[thread] = at)));
    const sums = sumByBucket(selection.series(), this.buckets.count, lanes.length * LAYERS, (row) =>
      laneOfThread[rowThreads[row]] < 0 ? -1 : laneOfThread[rowThreads[row]] * LAYERS + layerOf(row));
    const ceiling = lanes.reduce((most, { track }, lane) => Math.max(most, track.fill(sums.slice(lane * LAYERS, (lane + 1) * LAYERS))), 0);
    for (const { track } of lanes) track.paint(ceiling);
  }

  draw() {
    const { selection } = this;
    const inRange = sumByThread(selection.profile, selection.series(), selection.range());
    const whole = sumOf(inRange);
    this.paint();
    for (const lane of this.lanes()) {
      lane.label.ariaPressed = String(!!state.thread && !!selection.threads()[lane.threads[0]]);
      lane.share.textContent = percent(valueOfCrew(lane, inRange), whole);
      lane.track.showRange();
    }
  }
}
