// Runs of buckets, and the value of --time that selects the same samples.
import { clamp, seconds } from "../base/format.js";

/** @typedef {import("./data.js").Buckets} Buckets */
/** @typedef {{first: number, last: number}} Range of the page's buckets, counted from 0 */

/** @param {Buckets} buckets @param {number} bucket @returns {bigint} nanoseconds after the first sample */
export function startOfBucket(buckets, bucket) {
  return BigInt(buckets.first + bucket) * BigInt(buckets.width);
}

/** Both ends of --time are inclusive. @param {Buckets} buckets @param {Range} range @returns {string} */
export function writeRange(buckets, { first, last }) {
  return `+${seconds(startOfBucket(buckets, first))},+${seconds(startOfBucket(buckets, last + 1) - 1n)}`;
}

/** @param {Buckets} buckets @param {Range} range @returns {string} for people */
export function describeRange(buckets, { first, last }) {
  return `${seconds(startOfBucket(buckets, first))} to ${seconds(startOfBucket(buckets, last + 1))} s`;
}

/** @param {Buckets} buckets @param {string} text @returns {Range | null} the buckets that cover it */
export function readRange(buckets, text) {
  const ends = /^\s*(?:--time[ =]+)?(?:\+?(\d*\.?\d+))?\s*,\s*(?:\+?(\d*\.?\d+))?\s*$/.exec(text);
  if (!ends) return null;
  const [from, to] = [ends[1] ?? 0, ends[2] ?? Infinity].map((time) => Math.round(Number(time) * 1e9) / buckets.width - buckets.first);
  const first = clamp(Math.floor(from), 0, buckets.count - 1);
  return from <= to ? { first, last: clamp(Math.ceil(to) - 1, first, buckets.count - 1) } : null;
}
