// The colours of what is drawn on a canvas. The others are in the style sheets.

export const KINDS = ["other", "user", "kernel", "JIT"];
const HUES = [0, 16, 200, 95]; // by kind

/** @returns {boolean} */
export function isDark() {
  return document.documentElement.classList.contains("dark");
}

/** @param {string} name of a variable in the style sheet @returns {string} */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {number} kind plus the number of kinds if it is inlined @param {number} shade from 0 to 27 @returns {string} */
export function colourOfKind(kind, shade = 12) {
  const [base, isInlined] = [kind % KINDS.length, kind >= KINDS.length];
  if (!base) return isDark() ? "#3c414c" : "#d9dbdf";
  const saturation = (base === 1 ? 88 : 58) - (isDark() ? 26 : 0);
  const lightness = isDark() ? (isInlined ? 23 : 33) : isInlined ? 86 : 72;
  return `hsl(${HUES[base] + shade} ${saturation}% ${lightness}%)`;
}

/** Thin bars need more contrast than a box that holds text. @param {number} kind @returns {string} */
export function colourOfBar(kind) {
  return kind ? `hsl(${HUES[kind] + 12} ${kind === 1 && !isDark() ? 85 : 58}% ${isDark() ? 45 : 67}%)` : themeColour("faint");
}

/** @param {number} change from -1, for vanished, to 1, for new @returns {string} */
export function colourOfChange(change) {
  const strength = Math.abs(change) ** 0.7;
  const lightness = isDark() ? 25 + 17 * strength : 90 - 22 * strength;
  return `hsl(${change > 0 ? 2 : 215} ${Math.min(strength * 220, isDark() ? 62 : 82)}% ${lightness}%)`;
}

/** @param {number} heat from 0 to 1 @returns {string} */
export function colourOfHeat(heat) {
  return isDark() ? `hsl(${5 + 38 * heat} ${45 + 50 * heat}% ${16 + 46 * heat}%)` : `hsl(${48 - 46 * heat} 90% ${94 - 50 * heat}%)`;
}
