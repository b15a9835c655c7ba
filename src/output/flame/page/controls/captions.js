// What the page says about itself: its title, its notes and the key to its colours.
import { KINDS, colourOfChange, colourOfKind } from "../base/colours.js";
import { byId, element } from "../base/dom.js";
import { counted } from "../base/format.js";

/** @typedef {import("../model/profile.js").Profile} Profile */

/** @param {Profile} profile */
export function fillCaptions({ data: { title, comparison, findings, warnings } }) {
  const sides = comparison ? `${comparison.before} \u2192 ${comparison.after}${comparison.normalize ? ", normalized" : ""}` : "";
  byId("title").textContent = title;
  Object.assign(byId("sides"), { textContent: sides, title: sides, hidden: !sides });
  document.title = sides ? `${title}: ${sides}` : title;

  for (const { problem, cure } of findings) byId("notes").appendChild(element("li", problem)).append(element("div", `Cure: ${cure}`));
  for (const warning of warnings) byId("notes").append(element("li", warning));
  const [toggle, count] = [byId("notes-toggle"), findings.length + warnings.length];
  toggle.hidden = !count;
  toggle.textContent = counted(count, "note");
  toggle.onclick = () => (toggle.ariaExpanded = String(!byId("notes").toggleAttribute("hidden")));
}

/** @param {Profile} profile */
export function drawLegend({ data, frameKinds }) {
  const keys = data.comparison
    ? /** @type {const} */ ([["new", 1], ["grew", 0.3], ["shrank", -0.3], ["vanished", -1]]).map(([name, change]) => [name, colourOfChange(change)])
    : [1, KINDS.length + 1, 2, 3].filter((kind) => frameKinds.includes(kind)).map((kind) => [KINDS[kind] ?? "inlined", colourOfKind(kind)]);
  byId("legend").replaceChildren();
  for (const [name, colour] of keys) byId("legend").appendChild(element("span", name)).style.background = colour;
}
