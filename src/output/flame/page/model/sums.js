// Adding up the cells of a series: by node, by any property of a site, and by bucket.

/** @typedef {import("./data.js").Series} Series */
/** @typedef {import("./profile.js").Profile} Profile */
/** @typedef {import("./range.js").Range} Range */
/** @typedef {{self: Float64Array, total: Float64Array}} Sums */

/** @param {Series} series @param {number} row @param {Range | null} range @returns {number} */
function sumOfRow({ step, starts, slots, values }, row, range) {
  const from = range ? range.first + 1 : 0;
  const to = range ? range.last + 1 : 0xffff;
  let sum = 0;
  for (let cell = starts[row]; cell < starts[row + 1]; cell++) if (slots[cell] >= from && slots[cell] <= to) sum += values[cell];
  return sum * step;
}

/**
 * @param {Profile} profile @param {Series} series @param {Uint8Array} threads which ones count
 * @param {Range | null} range @param {number} scale @returns {Sums}
 */
export function sumByNode(profile, series, threads, range, scale = 1) {
  const { rowNodes, rowThreads, parents } = profile;
  const self = new Float64Array(profile.nodeCount);
  for (let row = 0; row < rowNodes.length; row++) if (threads[rowThreads[row]]) self[rowNodes[row]] += sumOfRow(series, row, range) * scale;
  const total = self.slice();
  for (let node = profile.nodeCount - 1; node > 0; node--) total[parents[node]] += total[node];
  return { self, total };
}

/**
 * A sample counts once in the total of a key, however often its stack has that.
 * @param {Profile} profile @param {Sums} sums by node @param {Uint32Array} keys by site @param {number} count of keys @returns {Sums}
 */
export function sumByKey({ firstChild, nextSibling, parents, nodeSites }, sums, keys, count) {
  const [self, total, onPath] = [new Float64Array(count), new Float64Array(count), new Uint32Array(count)];
  for (let node = firstChild[0]; node; ) {
    const key = keys[nodeSites[node]];
    self[key] += sums.self[node];
    if (!onPath[key]++) total[key] += sums.total[node];
    let next = sums.total[node] ? firstChild[node] : 0;
    for (; !next && node; node = parents[node]) {
      onPath[keys[nodeSites[node]]]--;
      next = nextSibling[node];
    }
    node = next;
  }
  return { self, total };
}

/**
 * @param {Series} series @param {number} buckets @param {number} lanes
 * @param {(row: number) => number} laneOf -1 leaves the row out @returns {Float64Array[]} by lane and bucket
 */
export function sumByBucket({ step, starts, slots, values }, buckets, lanes, laneOf) {
  const sums = Array.from({ length: lanes }, () => new Float64Array(buckets + 1));
  for (let row = 0; row + 1 < starts.length; row++) {
    const lane = laneOf(row);
    if (lane < 0) continue;
    const sum = sums[lane];
    for (let cell = starts[row]; cell < starts[row + 1]; cell++) sum[slots[cell]] += values[cell] * step;
  }
  return sums.map((sum) => sum.subarray(1));
}

/** @param {Profile} profile @param {Series} series @param {Range | null} range @returns {Float64Array} */
export function sumByThread({ threads, rowThreads }, series, range = null) {
  const sums = new Float64Array(threads.length);
  for (let row = 0; row < rowThreads.length; row++) sums[rowThreads[row]] += sumOfRow(series, row, range);
  return sums;
}

/** @param {Float64Array} values @returns {number} */
export function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}
