// The table of functions.
import { amount, byId, element, percent, signed } from "./format.js";

/** @typedef {{name: string, binary: string, frame: number, self: number, total: number, change: number}} Entry */
/** @typedef {"self" | "total" | "change" | "name" | "binary"} Key */

const MOST_ROWS = 500;

export class Table {
  /** @param {import("./model.js").Model} model @param {(frame: number) => void} onChoose */
  constructor(model, onChoose) {
    this.model = model;
    this.onChoose = onChoose;
    this.table = /** @type {HTMLTableElement} */ (byId("functions"));
    /** @type {Key} */
    this.key = "self";
    this.isReversed = false;
  }

  /** @returns {Entry[]} */
  entries() {
    const { model } = this;
    const { strings, frameNames, frameBinaries } = model.data;
    const [after, before] = [model.byFunction(model.after), model.byFunction(model.before)];
    /** @type {Map<number, Entry>} */
    const entries = new Map();
    frameNames.forEach((name, frame) => {
      if (entries.has(name) || !(after.total[name] || before.total[name]) || (model.matches && !model.matches[frame])) return;
      const binary = strings[frameBinaries[frame]].split("/").pop() ?? "";
      const [self, total] = [after.self[name], after.total[name]];
      entries.set(name, { name: strings[name], binary, frame, self, total, change: self - before.self[name] });
    });
    const { key } = this;
    const order = (/** @type {Entry} */ a, /** @type {Entry} */ b) =>
      key === "name" || key === "binary" ? +(a[key] > b[key]) - +(a[key] < b[key]) : b[key] - a[key];
    return [...entries.values()].sort((a, b) => (this.isReversed ? -1 : 1) * order(a, b) || b.total - a.total);
  }

  /** @param {string} title @param {Key} key @returns {HTMLElement} */
  heading(title, key) {
    const [cell, button] = [element("th"), element("button", title)];
    const isText = key === "name" || key === "binary";
    cell.append(button);
    cell.className = isText ? "" : "number";
    if (key === this.key && !title.endsWith("%")) cell.ariaSort = isText === this.isReversed ? "descending" : "ascending";
    button.onclick = () => {
      [this.key, this.isReversed] = [key, key === this.key && !this.isReversed];
      const column = /** @type {HTMLTableCellElement} */ (cell).cellIndex;
      this.draw();
      this.table.rows[0].cells[column].querySelector("button")?.focus();
    };
    return cell;
  }

  draw() {
    const { unit, baseline } = this.model.metric;
    const whole = this.model.after.total[0];
    /** @type {[string, Key, (entry: Entry) => string][]} */
    const columns = [
      ["Self", "self", (entry) => amount(entry.self, unit)],
      ["Self %", "self", (entry) => percent(entry.self, whole)],
      ["Total", "total", (entry) => amount(entry.total, unit)],
      ["Total %", "total", (entry) => percent(entry.total, whole)],
      ["Function", "name", (entry) => entry.name],
      ["Binary", "binary", (entry) => entry.binary],
    ];
    if (baseline) columns.splice(2, 0, ["Change", "change", (entry) => signed(entry.change, unit)]);
    this.table.rows[0].replaceChildren(...columns.map(([title, key]) => this.heading(title, key)));

    const entries = this.entries();
    const body = this.table.tBodies[0];
    body.replaceChildren();
    for (const entry of entries.slice(0, MOST_ROWS)) {
      const row = body.insertRow();
      row.onclick = () => this.onChoose(entry.frame);
      for (const [, key, text] of columns) {
        const cell = row.insertCell();
        cell.append(key === "name" ? element("button", text(entry)) : text(entry));
        cell.className = key === "name" || key === "binary" ? "" : "number";
      }
    }
    if (entries.length <= MOST_ROWS) return;
    const textContent = `and ${entries.length - MOST_ROWS} more, which a search can find`;
    Object.assign(body.insertRow().insertCell(), { textContent, colSpan: columns.length });
  }
}
