// The search field, with its count and its steps.
import { byId } from "../base/dom.js";
import { percent } from "../base/format.js";
import { change, state } from "../base/state.js";
import { remembered } from "../model/selection.js";

export class Finder {
  #field = /** @type {HTMLInputElement} */ (byId("search"));

  /** @param {import("../model/selection.js").Selection} selection @param {() => import("../views/view.js").View} view */
  constructor(selection, view) {
    this.selection = selection;
    this.view = view;
    /** Which match was last shown. It starts anew whenever the matches may be others. */
    this.cursor = remembered(() => [selection.matches(), selection.byNode(), view()], () => ({ index: -1 }));

    // One search is one step of the history, however many keys it takes.
    let isTyping = false;
    this.#field.oninput = () => {
      change({ search: this.#field.value }, isTyping ? "replace" : "push");
      isTyping = true;
    };
    this.#field.onblur = () => (isTyping = false);
    this.#field.onkeydown = (event) => {
      if (event.key === "Enter") this.step(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") change({ search: "" });
      if (event.key === "Escape" || event.key === "ArrowDown") byId("scroller").focus();
    };
    byId("regex").onclick = () => change({ regex: state.regex ? "" : "1" });
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const [cursor, count] = [this.cursor(), this.selection.matches() ? this.view().countMatches().count : 0];
    if (!count) return;
    cursor.index = cursor.index < 0 && direction < 0 ? count - 1 : (cursor.index + direction + count) % count;
    this.view().showMatch(cursor.index);
    this.draw();
  }

  /** @returns {string} how many matches the view has */
  #count() {
    const [{ count, hasMore }, { index }] = [this.view().countMatches(), this.cursor()];
    const all = `${count}${hasMore ? "+" : ""}`;
    return index >= 0 ? `${index + 1} of ${all}` : count ? `${all} ${count === 1 ? "match" : "matches"}` : "none in this view";
  }

  /** @param {Uint8Array} under @returns {string} the share of the samples that have a matching frame */
  #share(under) {
    const { after, before } = this.selection.byNode();
    const shareOf = (/** @type {import("../model/sums.js").Sums} */ { self, total }) => percent(self.reduce((sum, value, node) => sum + value * under[node], 0), total[0]);
    return `${shareOf(after)} matched${before ? `, from ${shareOf(before)}` : ""}`;
  }

  draw() {
    const matches = this.selection.matches();
    if (this.#field.value !== state.search) this.#field.value = state.search;
    byId("regex").ariaPressed = String(!!state.regex);
    byId("matched").textContent = matches ? this.#share(matches.under) : state.search && "not a regular expression";
    byId("match-count").textContent = matches && this.#count();
    byId("found").hidden = !state.search;
    byId("previous").hidden = byId("next").hidden = !matches;
  }
}
