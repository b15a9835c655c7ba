// The cells that the tables share.
import { element } from "../base/dom.js";

/** A number in front of a bar. @param {string} text @param {number} share from 0 to 1 @param {string} className @returns {HTMLElement} */
export function barCell(text, share, className = "") {
  const cell = element("td", text, `number bar ${className}`);
  cell.style.setProperty("--share", `${100 * Math.min(share || 0, 1)}%`);
  return cell;
}

/** A column of counts need not say "samples" in every row. @param {{unit: string}} metric @returns {string} */
export function unitInCells({ unit }) {
  return unit === "samples" ? "count" : unit;
}
