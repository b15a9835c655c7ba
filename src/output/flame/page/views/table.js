// The table of functions.
import { byId, element } from "../base/dom.js";
import { amount, baseName, clamp, counted, percent, signed } from "../base/format.js";
import { change, state } from "../base/state.js";
import { remembered } from "../model/selection.js";
import { barCell, unitInCells } from "./cells.js";
import { centredOn, describeFrame, describeFunction, describeValues, setStatus } from "./view.js";

/**
 * @typedef {{name: string, binary: string, frame: number, self: number, total: number, before: number, change: number, totalChange: number}} Entry
 * @typedef {{title: string, key: Exclude<keyof Entry, "frame">, className: string, cell: (entry: Entry) => HTMLElement}} Column
 */

const ROWS_AT_ONCE = 60;

/** @param {import("../model/selection.js").Selection} selection @returns {Entry[]} the functions that the search leaves */
export function listFunctions(selection) {
  const { strings, frameNames, frameBinaries } = selection.profile;
  const [{ after, before }, matches] = [selection.byFunction(), selection.matches()];
  /** @type {Map<number, Entry>} */
  const entries = new Map();
  frameNames.forEach((name, frame) => {
    const [self, total, selfBefore, totalBefore] = [after.self[name], after.total[name], before?.self[name] ?? 0, before?.total[name] ?? 0];
    if (entries.has(name) || !(total || totalBefore) || (matches && !matches.frames[frame])) return;
    const binary = baseName(strings[frameBinaries[frame]]);
    entries.set(name, { name: strings[name], binary, frame, self, total, before: selfBefore, change: self - selfBefore, totalChange: total - totalBefore });
  });
  return [...entries.values()];
}

export class TableView {
  panel = "functions";
  #table = /** @type {HTMLTableElement} */ (byId("functions"));
  #rows = ROWS_AT_ONCE;
  #chosen = "";

  /** @param {import("../model/selection.js").Selection} selection */
  constructor(selection) {
    this.selection = selection;
    this.entries = remembered(() => [selection.byFunction(), selection.matches(), state.sort], () => {
      const { key, isReversed } = this.#order();
      const compare = (/** @type {Entry} */ a, /** @type {Entry} */ b) =>
        key === "name" || key === "binary" ? +(a[key] > b[key]) - +(a[key] < b[key]) : Math.abs(b[key]) - Math.abs(a[key]);
      return listFunctions(selection).sort((a, b) => (isReversed ? -1 : 1) * compare(a, b) || b.total - a.total);
    });
  }

  /** The first column sorts unless another is chosen. @returns {{key: Column["key"], isReversed: boolean}} */
  #order() {
    const columns = this.#columns();
    return { key: (columns.find(({ key }) => key === state.sort.replace("-", "")) ?? columns[0]).key, isReversed: state.sort.startsWith("-") };
  }

  /** @returns {Column[]} those of class "wide" are left out on a narrow screen */
  #columns() {
    const [unit, { before }, whole] = [unitInCells(this.selection.metric()), this.selection.byNode(), this.selection.whole()];
    /** @typedef {(title: string, key: Exclude<Column["key"], "name" | "binary">) => Column} Maker */
    /** @type {Maker} */
    const plain = (title, key) => ({ title, key, className: "number wide", cell: (entry) => element("td", amount(entry[key], unit), "number wide") });
    /** @type {Maker} */
    const share = (title, key) => ({ title, key, className: "number", cell: (entry) => barCell(percent(entry[key], whole), entry[key] / whole) });
    /** @type {Maker} */
    const delta = (title, key) => ({
      title, key, className: "number",
      cell: (entry) => barCell(signed(entry[key], unit), Math.abs(entry[key]) / (before?.total[0] || whole), entry[key] > 0 ? "grew" : entry[key] < 0 ? "shrank" : ""),
    });
    const nameCell = (/** @type {Entry} */ entry) => {
      const cell = element("td", "", entry.total ? "name" : "name vanished");
      cell.append(Object.assign(element("button", entry.name), { tabIndex: -1, title: entry.name }));
      return cell;
    };
    return [
      ...(before
        ? [delta("Change", "change"), plain("Self before", "before"), plain("Self after", "self"), delta("In total", "totalChange")]
        : [plain("Self", "self"), share("Self %", "self"), plain("Total", "total"), share("Total %", "total")]),
      { title: "Function", key: "name", className: "name", cell: nameCell },
      { title: "Binary", key: "binary", className: "binary wide", cell: (entry) => element("td", entry.binary, "binary wide") },
    ];
  }

  /** @param {Column} column @param {number} index @param {Column[]} all @returns {HTMLElement} */
  #heading({ title, key, className }, index, all) {
    const [cell, button, order] = [element("th", "", className), element("button", title), this.#order()];
    const isText = key === "name" || key === "binary";
    cell.append(button);
    if (key === order.key && all[index + 1]?.key !== key) cell.ariaSort = isText === order.isReversed ? "descending" : "ascending";
    button.onclick = (event) => {
      change({ sort: key === order.key && !order.isReversed ? `-${key}` : key });
      (event.detail ? byId("scroller") : this.#table.rows[0].cells[index].querySelector("button"))?.focus();
    };
    return cell;
  }

  draw() {
    const [columns, entries, body] = [this.#columns(), this.entries(), this.#table.tBodies[0]];
    this.#table.rows[0].replaceChildren(...columns.map((column, index) => this.#heading(column, index, columns)));
    body.replaceChildren(...entries.slice(0, this.#rows).map((entry) => {
      const row = element("tr");
      row.onclick = () => change({ view: "callers", ...centredOn((this.#chosen = entry.name)) });
      row.append(...columns.map((column) => column.cell(entry)));
      return row;
    }));
    if (entries.length > this.#rows) {
      const more = element("button", `Show more of the ${counted(entries.length, "function")}`, "more");
      more.onclick = () => {
        this.#rows *= 4;
        this.draw();
      };
      Object.assign(body.insertRow().insertCell(), { colSpan: 3 }).append(more);
    }
    this.#mark();
  }

  /** @returns {number} */
  #chosenIndex() {
    return this.entries().findIndex(({ name }) => name === this.#chosen);
  }

  #mark() {
    const { selection } = this;
    const index = this.#chosenIndex();
    [...this.#table.tBodies[0].rows].forEach((row, at) => row.classList.toggle("chosen", at === index));
    if (index >= 0) setStatus([...describeFunction(selection, this.#chosen), ...describeFrame(selection, this.entries()[index].frame)]);
    else setStatus(["all", ...describeValues(selection, { value: selection.whole(), before: selection.byNode().before?.total[0] ?? 0 })]);
  }

  /** @param {string} key @returns {boolean} */
  press(key) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && this.entries().length) this.showMatch(clamp(this.#chosenIndex() + step, 0, this.entries().length - 1));
    else if (key === "Enter" && this.chosenFunction()) change({ view: "callers", ...centredOn(this.#chosen) });
    else return false;
    return true;
  }

  chosenFunction() {
    return this.#chosenIndex() < 0 ? "" : this.#chosen;
  }

  countMatches() {
    return { count: this.entries().length };
  }

  /** @param {number} index */
  showMatch(index) {
    this.#chosen = this.entries()[index].name;
    if (index >= this.#rows) {
      this.#rows = index + ROWS_AT_ONCE;
      this.draw();
    }
    this.#mark();
    this.#table.tBodies[0].rows[index].scrollIntoView({ block: "nearest" });
  }
}
