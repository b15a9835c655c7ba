// The profile as html.c writes it.

/**
 * @typedef {string} Numbers a list, as numbers.h packs it
 *
 * @typedef {object} PackedSeries One value of every row.
 * @property {number} step that all values are multiples of
 * @property {Numbers} cells for each row: a value and how many slots it lies after the last one,
 *   again and again; then 0. Slot 0 is for what has no time, and the buckets follow it.
 *
 * @typedef {{width: number, first: number, count: number}} Buckets `width` is in nanoseconds
 * @typedef {{path: string, lines: [number, string][]}} SourceLines some of a file's, by number
 * @typedef {{address: string, text: string, callee?: string, followsGap?: true, lines: [number, string][]}} Instruction
 *   with the number and file name of its line, and of those of the calls that were inlined there
 * @typedef {{name: string, notes: string[], instructions: Instruction[]}} Code that of one function
 *
 * @typedef {object} Data A frame is a function, and a site a place in one. A node is a site with
 *   its callers: node 0 is the root. A row is a node in a thread. Text is an index of `strings`.
 * @property {string} title
 * @property {string[]} strings
 * @property {Numbers} frameNames
 * @property {Numbers} frameBinaries
 * @property {Numbers} frameSources
 * @property {Numbers} frameLines
 * @property {Numbers} frameKinds an index of KINDS, plus their number if it is inlined
 * @property {Numbers} siteFrames
 * @property {Numbers} siteLines
 * @property {Numbers} siteInstructions counted from 1 through all of `code`, or 0
 * @property {Numbers} nodeDistances how far before each its parent lies
 * @property {Numbers} nodeSites
 * @property {Numbers} threadNames
 * @property {Numbers} threadProcesses
 * @property {Numbers} threadIds plus one, or 0
 * @property {Numbers} rowNodes
 * @property {Numbers} rowThreads
 * @property {Buckets} [time]
 * @property {{name: string, unit: string, series: PackedSeries}[]} metrics
 * @property {{before: string, after: string, normalize: boolean, series: PackedSeries}} [comparison]
 * @property {{files: SourceLines[], code: Code[]}} [listings] with --embed-source
 * @property {{problem: string, cure: string}[]} findings
 * @property {string[]} warnings
 *
 * @typedef {object} Series The cells of a row are those from its start to that of the next.
 * @property {number} step
 * @property {Uint32Array} starts
 * @property {Uint16Array} slots
 * @property {Float64Array} values in steps
 */

const DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => (DIGITS[digit.charCodeAt(0)] = value));

/** @param {Numbers} text @returns {Float64Array} */
function unpackNumbers(text) {
  const numbers = new Float64Array(text.length);
  let count = 0;
  for (let at = 0, scale = 1; at < text.length; at++) {
    const digit = DIGITS[text.charCodeAt(at)];
    numbers[count] += (digit & 31) * scale;
    scale = digit & 32 ? scale * 32 : 1;
    if (scale === 1) count++;
  }
  return numbers.subarray(0, count);
}

/** @param {Numbers} text @returns {Uint32Array} */
export function unpackIds(text) {
  return new Uint32Array(unpackNumbers(text));
}

/** @param {PackedSeries} packed @param {number} rows @returns {Series} */
export function unpackSeries({ step, cells }, rows) {
  const numbers = unpackNumbers(cells);
  const count = (numbers.length - rows) / 2;
  const [starts, slots, values] = [new Uint32Array(rows + 1), new Uint16Array(count), new Float64Array(count)];
  for (let row = 0, at = 0, cell = 0; row < rows; row++, at++) {
    for (let slot = 0; numbers[at]; cell++) {
      values[cell] = numbers[at++];
      slots[cell] = slot += numbers[at++];
    }
    starts[row + 1] = cell;
  }
  return { step, starts, slots, values };
}
