// The values of one function's lines and instructions.
import { sumByKey } from "./sums.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {{self: number, total: number}} Values */
/** @typedef {Values & {number: number, text: string | null}} Line */
/** @typedef {{path: string, lines: Line[]}} FileLines */
/** @typedef {{name: string, notes: string[], instructions: (import("./data.js").Instruction & Values)[]}} CodeValues */

const LINES_AROUND = 6;

/** @param {Selection} selection @param {string} name @returns {number[]} */
function sitesOf({ profile }, name) {
  return [...profile.siteFrames.keys()].filter((site) => profile.name(profile.siteFrames[site]) === name);
}

/** The text of the lines that are near one of the function's. @param {Map<number, Line>} lines @param {[number, string][]} text */
function addText(lines, text) {
  const near = new Set([...lines.keys()].flatMap((number) => Array.from({ length: 2 * LINES_AROUND + 1 }, (_, at) => number && number - LINES_AROUND + at)));
  for (const [number, words] of text) if (near.has(number)) lines.set(number, { self: 0, total: 0, ...lines.get(number), number, text: words });
}

/** @param {Selection} selection @param {string} name @returns {FileLines[]} line 0 has what is on no known line */
export function linesOf(selection, name) {
  const { profile } = selection;
  /** @type {Map<number, Map<number, Line & {key?: number}>>} */
  const files = new Map();
  const keys = new Uint32Array(profile.siteFrames.length);
  let count = 1; // key 0 is for all other functions
  for (const site of sitesOf(selection, name)) {
    const [source, number] = [profile.frameSources[profile.siteFrames[site]], profile.siteLines[site]];
    const lines = files.get(source) ?? new Map();
    if (!lines.has(number)) lines.set(number, { number, text: null, self: 0, total: 0, key: count++ });
    files.set(source, lines);
    keys[site] = lines.get(number).key;
  }
  const { self, total } = sumByKey(profile, selection.byNode().after, keys, count);
  return [...files].map(([source, lines]) => {
    for (const line of lines.values()) Object.assign(line, { self: self[line.key ?? 0], total: total[line.key ?? 0] });
    const path = profile.strings[source];
    addText(lines, profile.data.listings?.files.flatMap((file) => (file.path === path ? file.lines : [])) ?? []);
    const shown = [...lines.values()].filter((line) => line.number || line.total);
    return { path, lines: shown.sort((a, b) => a.number - b.number) };
  }).filter(({ lines }) => lines.length);
}

/** @param {Selection} selection @param {string} name @returns {CodeValues[]} its own code, and that which it is inlined into */
export function codeOf(selection, name) {
  const { profile } = selection;
  const all = profile.data.listings?.code ?? [];
  const count = all.reduce((sum, code) => sum + code.instructions.length, 1);
  const { self, total } = sumByKey(profile, selection.byNode().after, profile.siteInstructions, count);
  const own = new Set(sitesOf(selection, name).map((site) => profile.siteInstructions[site]));
  let next = 1;
  return all.flatMap((code) => {
    const first = next;
    next += code.instructions.length;
    if (code.name !== name && !code.instructions.some((_, at) => own.has(first + at))) return [];
    return { ...code, instructions: code.instructions.map((one, at) => ({ ...one, self: self[first + at], total: total[first + at] })) };
  });
}
