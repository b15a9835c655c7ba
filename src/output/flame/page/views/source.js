// One function's source and instructions, with their values.
import { byId, element } from "../base/dom.js";
import { amount } from "../base/format.js";
import { change } from "../base/state.js";
import { codeOf, linesOf } from "../model/lines.js";
import { remembered } from "../model/selection.js";
import { barCell } from "./cells.js";
import { listFunctions } from "./table.js";
import { centredOn, describeFunction, setStatus } from "./view.js";

/** @typedef {import("../model/lines.js").Values & {label: string, text: string, place: string, followsGap?: boolean}} ListingRow */

export class SourceView {
  panel = "source";
  #drawnFunction = "";

  /** @param {import("../model/selection.js").Selection} selection */
  constructor(selection) {
    this.selection = selection;
    this.matching = remembered(() => [selection.byFunction(), selection.matches()], () => listFunctions(selection).sort((a, b) => b.total - a.total));
  }

  /** @param {string} title @param {string} note @param {string} labels @param {ListingRow[]} rows @returns {HTMLElement} */
  #listing(title, note, labels, rows) {
    const { unit } = this.selection.metric();
    const [section, table] = [element("section"), element("table", "", "listing")];
    const most = rows.reduce((best, row) => Math.max(best, row.total), 0);
    const hottest = rows.find((row) => row.total === most);
    table.createTHead().insertRow().append(element("th", "Self", "number"), element("th", "Total", "number"), element("th", labels, "label"), element("th"));
    table.createTBody().append(...rows.map((given) => {
      const row = element("tr", "", `${given.followsGap ? "gap" : ""} ${given === hottest ? "hottest" : ""}`);
      const values = [given.self, given.total].map((value) => (value ? barCell(amount(value, unit), value / most) : element("td")));
      row.append(...values, element("td", given.label, "label"), element("td", given.text, "text"));
      row.dataset.place = given.place;
      row.onclick = () => this.#link(row);
      return row;
    }));
    section.append(element("h2", title), ...(note ? [element("p", note, "hint")] : []), table);
    return section;
  }

  /** Marks a line together with its instructions. @param {HTMLElement} clicked */
  #link(clicked) {
    const rows = [...byId("source").querySelectorAll("tr")];
    for (const row of rows) row.classList.toggle("chosen", row === clicked || (!!clicked.dataset.place && row.dataset.place === clicked.dataset.place));
    const pane = clicked.closest("#lines") ? "code" : "lines";
    byId(pane).querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {import("../model/lines.js").FileLines[]} files @returns {string} why there is no more to see */
  #hint(files) {
    const lines = files.flatMap((file) => file.lines);
    if (!lines.length) return "This function has no samples here.";
    if (!lines.some((line) => line.number)) return "This function has no line numbers. They come from debug information: build with -g, or give --symdir.";
    if (!this.selection.profile.data.listings) return "This page holds no source and no code, so that it can be shared. To see them here, convert with --embed-source.";
    return lines.some((line) => line.text !== null) || files.some((file) => file.note) ? "" : "Only the hottest functions have their source in the page.";
  }

  draw() {
    const { selection } = this;
    const name = selection.functionName();
    const [files, code] = [linesOf(selection, name), codeOf(selection, name)];
    const place = (/** @type {number} */ source, /** @type {number} */ line) => (line ? `${source}:${line}` : "");
    byId("source-name").textContent = name;
    byId("source-hint").textContent = this.#hint(files);
    byId("lines").replaceChildren(...files.map(({ source, note, lines }) =>
      this.#listing(selection.profile.strings[source] || "Unknown file", note, "Line", lines.map((line, at) => ({
        ...line,
        label: String(line.number || "?"),
        text: line.text ?? "",
        place: place(source, line.number),
        followsGap: at > 0 && line.text !== null && lines[at - 1].number !== line.number - 1,
      })))));
    byId("code").replaceChildren(...code.map(({ name: host, note, instructions }) =>
      this.#listing(host === name ? "Instructions" : `Inlined into ${host}`, note, "Address", instructions.map((one) => ({ ...one, label: one.address, place: place(one.source, one.line) })))));
    setStatus(describeFunction(selection, name));
    if (name !== this.#drawnFunction) for (const pane of ["lines", "code"]) byId(pane).querySelector(".hottest")?.scrollIntoView({ block: "center" });
    this.#drawnFunction = name;
  }

  press() {
    return false;
  }

  chosenFunction() {
    return this.selection.functionName();
  }

  countMatches() {
    return { count: this.matching().length };
  }

  /** @param {number} index */
  showMatch(index) {
    change(centredOn(this.matching()[index].name));
  }
}
