// One function's source and instructions, with their values.
import { byId, element } from "../base/dom.js";
import { amount, baseName } from "../base/format.js";
import { change } from "../base/state.js";
import { codeOf, linesOf } from "../model/lines.js";
import { remembered } from "../model/selection.js";
import { barCell, unitInCells } from "./cells.js";
import { listFunctions } from "./table.js";
import { centredOn, describeFunction, setStatus } from "./view.js";

/** @typedef {import("../model/lines.js").FileLines} FileLines */
/** @typedef {import("../model/lines.js").Values & {label: string, text: string, places: string[], followsGap?: boolean}} ListingRow */

export class SourceView {
  panel = "source";
  #drawnFunction = "";
  /** @type {WeakMap<Element, string[]>} the lines that a row is or belongs to, as "NUMBER,FILE" */
  #places = new WeakMap();

  /** @param {import("../model/selection.js").Selection} selection */
  constructor(selection) {
    this.selection = selection;
    this.matching = remembered(() => [selection.byFunction(), selection.matches()], () => listFunctions(selection).sort((a, b) => b.total - a.total));
  }

  /** @param {string} title @param {string} labels @param {ListingRow[]} rows @returns {HTMLElement} */
  #listing(title, labels, rows) {
    const unit = unitInCells(this.selection.metric());
    const [section, table] = [element("section"), element("table", "", "listing")];
    const most = rows.reduce((best, row) => Math.max(best, row.total), 0);
    const hottest = rows.find((row) => row.total === most);
    table.createTHead().insertRow().append(element("th", "Self", "number"), element("th", "Total", "number"), element("th", labels, "label"), element("th"));
    table.createTBody().append(...rows.map((given) => {
      const row = element("tr", "", `${given.followsGap ? "gap" : ""} ${given === hottest ? "hottest" : ""}`);
      const values = [given.self, given.total].map((value) => (value ? barCell(amount(value, unit), value / most) : element("td")));
      row.append(...values, element("td", given.label, "label"), element("td", given.text, "text"));
      this.#places.set(row, given.places);
      row.onclick = () => this.#link(row);
      return row;
    }));
    section.append(element("h2", title), table);
    return section;
  }

  /** Marks a line together with its instructions. @param {HTMLElement} clicked */
  #link(clicked) {
    const [places, other] = [this.#places.get(clicked) ?? [], byId(clicked.closest("#lines") ? "code" : "lines")];
    for (const row of byId("source").querySelectorAll("tr")) {
      const isLinked = other.contains(row) && !!this.#places.get(row)?.some((place) => places.includes(place));
      row.classList.toggle("chosen", row === clicked || isLinked);
    }
    other.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {FileLines[]} files @param {import("../model/lines.js").CodeValues[]} code @returns {string[]} what is missing or in doubt */
  #hints(files, code) {
    const lines = files.flatMap((file) => file.lines);
    if (code.length) return [...new Set(code.flatMap(({ notes }) => notes))];
    if (!lines.length) return ["This function has no samples here."];
    if (this.selection.profile.data.listings) return ["Only the hottest functions have their source and instructions in the page."];
    const numbers = lines.some((line) => line.number) ? [] : ["This function has no line numbers. They come from debug information: compile with -g, or give --symdir."];
    return [...numbers, "This page holds no source and no code, so that it can be shared. To see them here, convert with --embed-source."];
  }

  /** @param {FileLines} file @returns {HTMLElement} */
  #fileListing({ path, lines }) {
    return this.#listing(path || "Unknown file", "Line", lines.map((line, at) => ({
      ...line,
      label: String(line.number || "?"),
      text: line.text ?? "",
      places: [String([line.number, baseName(path)])],
      followsGap: at > 0 && line.text !== null && lines[at - 1].number !== line.number - 1,
    })));
  }

  draw() {
    const { selection } = this;
    const name = selection.functionName();
    const [files, code] = [linesOf(selection, name), codeOf(selection, name)];
    byId("source-name").textContent = name;
    byId("hints").replaceChildren(...this.#hints(files, code).map((hint) => element("p", hint)));
    byId("lines").replaceChildren(...files.map((file) => this.#fileListing(file)));
    byId("code").replaceChildren(...code.filter(({ instructions }) => instructions.length).map(({ name: host, instructions }) =>
      this.#listing(host === name ? "Instructions" : `Inlined into ${host}`, "Address", instructions.map((one) =>
        ({ ...one, label: one.address, text: one.callee ? `${one.text}  <${one.callee}>` : one.text, places: one.lines.map(String) })))));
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
