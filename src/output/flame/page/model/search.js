// Which frames a search finds.
import { baseName } from "../base/format.js";

/**
 * @typedef {object} Matches
 * @property {Uint8Array} frames
 * @property {Uint8Array} under by node: whether it or a caller matches
 * @property {Uint8Array} over by node: whether it or a callee does
 */

/** @param {string} text @param {boolean} isRegex @returns {RegExp | null} null if it is malformed */
function compileSearch(text, isRegex) {
  try {
    return new RegExp(isRegex ? text : text.replace(/[^\w\s]/g, "\\$&"), "i");
  } catch {
    return null;
  }
}

/**
 * Finds functions by their name, or if there is none, by that of their binary.
 * @param {import("./profile.js").Profile} profile @param {string} text @param {boolean} isRegex
 * @returns {Matches | null} null for no search
 */
export function findMatches(profile, text, isRegex) {
  const pattern = text && compileSearch(text, isRegex);
  if (!pattern) return null;
  let frames = Uint8Array.from(profile.frameNames, (name) => +pattern.test(profile.strings[name]));
  if (!frames.includes(1)) frames = Uint8Array.from(profile.frameBinaries, (path) => +(path && pattern.test(baseName(profile.strings[path]))));
  return { frames, under: profile.under((frame) => frames[frame]), over: profile.over((frame) => frames[frame]) };
}
