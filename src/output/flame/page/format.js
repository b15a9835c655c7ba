// Showing numbers, and making elements that hold nothing but text.

/** @type {Map<string, [number, string[]]>} */
const SCALES = new Map([
  ["nanoseconds", [1000, ["ns", "\u00b5s", "ms", "s"]]],
  ["bytes", [1024, ["B", "KiB", "MiB", "GiB", "TiB"]]],
]);

/** @param {number} value @param {string} unit @returns {string} */
export function amount(value, unit) {
  const [step, names] = SCALES.get(unit) ?? [1, [unit === "count" ? "" : unit]];
  let index = 0;
  for (; index + 1 < names.length && Math.abs(value) >= step; index++) value /= step;
  return `${value.toLocaleString("en-US", { maximumFractionDigits: 2 })} ${names[index]}`.trim();
}

/** @param {number} part @param {number} whole @returns {string} */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/** @param {number} change @param {string} unit @returns {string} */
export function signed(change, unit) {
  return (change > 0 ? "+" : "") + amount(change, unit);
}

/** @param {string} tag @param {string} text @returns {HTMLElement} */
export function element(tag, text = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
