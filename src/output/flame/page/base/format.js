// Showing numbers.

/** @type {Map<string, [number, string[]]>} */
const SCALES = new Map([
  ["nanoseconds", [1000, ["ns", "\u00b5s", "ms", "s"]]],
  ["bytes", [1024, ["B", "KiB", "MiB", "GiB", "TiB"]]],
]);
const TWO_DECIMALS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

/** @param {number} value @param {string} unit @returns {string} */
export function amount(value, unit) {
  const [step, names] = SCALES.get(unit) ?? [1, [unit === "count" ? "" : unit]];
  let index = 0;
  for (; index + 1 < names.length && Math.abs(value) >= step; index++) value /= step;
  return `${TWO_DECIMALS.format(value)} ${names[index]}`.trim();
}

/** @param {number} part @param {number} whole @returns {string} */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/** @param {number} change @param {string} unit @returns {string} */
export function signed(change, unit) {
  return (change > 0 ? "+" : "") + amount(change, unit);
}

/** @param {number} count @param {string} noun @returns {string} */
export function counted(count, noun) {
  return `${amount(count, "count")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {bigint} nanoseconds @returns {string} exactly, with no idle zeros */
export function seconds(nanoseconds) {
  return `${nanoseconds / 10n ** 9n}.${String(nanoseconds % 10n ** 9n).padStart(9, "0")}`.replace(/\.?0*$/, "");
}

/** @param {string} path @returns {string} */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {number} value @param {number} least @param {number} most @returns {number} */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
