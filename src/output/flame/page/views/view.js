// What every view of the selection can do, and the words that they share.
import { KINDS } from "../base/colours.js";
import { byId } from "../base/dom.js";
import { amount, percent, signed } from "../base/format.js";
import { state } from "../base/state.js";

/** @typedef {import("../model/selection.js").Selection} Selection */

/**
 * @typedef {object} View
 * @property {string} panel the id of the element that it draws in
 * @property {() => void} draw
 * @property {(key: string) => boolean} press gives whether it had a use for the key
 * @property {() => string} chosenFunction or ""
 * @property {() => {count: number, hasMore?: boolean}} countMatches
 * @property {(index: number) => void} showMatch
 */

/** @param {string} name @returns {Partial<import("../base/state.js").State>} the changes that put a function in the centre */
export function centredOn(name) {
  return !name || name === state.function ? {} : { function: name, callers: "", callees: "" };
}

/** @param {Selection} selection @param {{value: number, before: number, self?: number}} values @returns {string[]} */
export function describeValues(selection, { value, before, self }) {
  const { unit } = selection.metric();
  const lines = [`${amount(value, unit)} (${percent(value, selection.whole())})${self === undefined ? "" : `, self ${amount(self, unit)}`}`];
  const fate = !value && before ? "vanished: " : value && !before ? "new: " : "";
  return selection.byNode().before ? [...lines, `${fate}${signed(value - before, unit)}, from ${amount(before, unit)}`] : lines;
}

/** @param {Selection} selection @param {string} name @returns {string[]} its values, wherever it was called */
export function describeFunction(selection, name) {
  const { after, before } = selection.byFunction();
  const string = selection.profile.strings.indexOf(name);
  return [name, ...describeValues(selection, { value: after.total[string] ?? 0, self: after.self[string] ?? 0, before: before?.total[string] ?? 0 })];
}

/** @param {Selection} selection @param {number} frame @returns {string[]} where its code is */
export function describeFrame({ profile }, frame) {
  if (frame < 0) return [];
  const [kind, source, line] = [profile.frameKinds[frame], profile.strings[profile.frameSources[frame]], profile.frameLines[frame]];
  const tags = [kind >= KINDS.length ? "inlined" : "", kind % KINDS.length > 1 ? KINDS[kind % KINDS.length] : ""];
  return [source && line ? `${source}:${line}` : source, [...tags, profile.strings[profile.frameBinaries[frame]]].filter(Boolean).join(", ")].filter(Boolean);
}

/** @param {string[]} parts */
export function setStatus(parts) {
  byId("status").textContent = parts.join(" \u00b7 ");
}
