// The samples that the state selects, with their sums. Each is worked out again only when it must be.
import { state } from "../base/state.js";
import { readRange } from "./range.js";
import { findMatches } from "./search.js";
import { sumByKey, sumByNode, sumByThread, sumOf } from "./sums.js";

/** @typedef {import("./sums.js").Sums} Sums */
/** @typedef {{after: Sums, before: Sums | null}} Sides `before` is the baseline of a comparison */

/**
 * @template T
 * @param {() => unknown[]} inputs @param {() => T} compute @returns {() => T} anew only if an input has changed
 */
export function remembered(inputs, compute) {
  /** @type {{inputs: unknown[], value: T} | null} */
  let last = null;
  return () => {
    const now = inputs();
    if (!last || last.inputs.some((input, at) => input !== now[at])) last = { inputs: now, value: compute() };
    return last.value;
  };
}

/** @param {{name: string, unit: string}} metric @returns {string} */
export function metricLabel({ name, unit }) {
  return unit === "samples" ? `${name} (samples)` : name;
}

export class Selection {
  /** @param {import("./profile.js").Profile} profile */
  constructor(profile) {
    const { metrics, comparison, time } = profile.data;
    this.profile = profile;
    this.metric = () => metrics.find((metric) => metricLabel(metric) === state.event) ?? metrics[0];
    this.series = () => profile.series(this.metric().series);
    this.range = remembered(() => [state.time], () => (time ? readRange(time, state.time) : null));
    this.matches = remembered(() => [state.search, state.regex], () => findMatches(profile, state.search, !!state.regex));
    this.threadTotals = remembered(() => [this.series()], () => sumByThread(profile, this.series()));

    /** By thread, whether it is chosen. A key with no id stands for all of that name. */
    this.threads = remembered(() => [state.thread], () =>
      Uint8Array.from(profile.threads, ({ key, name }) => +(!state.thread || state.thread === key || state.thread === `:${name}`)));

    const baseline = comparison && profile.series(comparison.series);
    const scale = baseline && comparison.normalize ? sumOf(this.threadTotals()) / sumOf(sumByThread(profile, baseline)) : 1;
    /** @type {() => Sides} */
    this.byNode = remembered(() => [this.series(), this.threads(), this.range()], () => ({
      after: sumByNode(profile, this.series(), this.threads(), this.range()),
      before: baseline ? sumByNode(profile, baseline, this.threads(), null, Number.isFinite(scale) ? scale : 1) : null,
    }));

    const siteNames = profile.siteFrames.map((frame) => profile.frameNames[frame]);
    /** @type {() => Sides} by the string of a function's name */
    this.byFunction = remembered(() => [this.byNode()], () => {
      const { after, before } = this.byNode();
      const count = profile.strings.length;
      return { after: sumByKey(profile, after, siteNames, count), before: before && sumByKey(profile, before, siteNames, count) };
    });
  }

  /** @returns {number} the value of all that is selected */
  whole() {
    return this.byNode().after.total[0];
  }

  /** @returns {string} the function that the state names, or else the one with most self value */
  functionName() {
    if (state.function) return state.function;
    const { self } = this.byFunction().after;
    return this.profile.strings[self.reduce((best, value, name) => (value > self[best] ? name : best), 0)];
  }
}
