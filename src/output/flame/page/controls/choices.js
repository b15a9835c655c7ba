// The menus: event, thread, and the widths of a comparison.
import { byId, element } from "../base/dom.js";
import { change, state } from "../base/state.js";
import { metricLabel } from "../model/selection.js";

/** @typedef {import("../model/profile.js").Thread} Thread */

const MENUS = /** @type {const} */ (["event", "thread", "width"]);

/** @param {string} id @returns {HTMLSelectElement} */
function menu(id) {
  return /** @type {HTMLSelectElement} */ (byId(id));
}

/** Threads that share a name can be chosen together, or one by one. @param {Thread[]} threads @returns {HTMLElement[]} */
function threadOptions(threads) {
  /** @type {Map<string, Map<string, Thread>>} */
  const byName = new Map();
  for (const thread of threads) if (thread.name) byName.set(thread.name, (byName.get(thread.name) ?? new Map()).set(thread.key, thread));
  return [...byName].sort(([a], [b]) => a.localeCompare(b)).map(([name, namesakes]) => {
    if (namesakes.size === 1) return new Option(name, [...namesakes.keys()][0]);
    const group = Object.assign(element("optgroup"), { label: name });
    group.append(new Option(`${name} (all ${namesakes.size})`, `:${name}`));
    for (const { id, key } of namesakes.values()) if (id) group.append(new Option(`${name} ${id}`, key));
    return group;
  });
}

/** @param {import("../model/profile.js").Profile} profile */
export function fillMenus({ data, threads }) {
  data.metrics.map(metricLabel).forEach((label, index) => menu("event").add(new Option(label, index ? label : "")));
  for (const option of threadOptions(threads)) menu("thread").append(option);
  menu("thread").hidden = menu("thread").length < 2;
  menu("width").hidden = !data.comparison;
  for (const key of MENUS) menu(key).onchange = () => change({ [key]: menu(key).value });
}

/** @param {import("../model/selection.js").Selection} selection */
export function drawMenus(selection) {
  menu("event").title = `${selection.whole()} ${selection.metric().unit}`;
  for (const key of MENUS) menu(key).value = state[key];
}
