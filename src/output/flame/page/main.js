// Joins the controls, the keyboard and the views.
import { amount, byId, element, percent, signed } from "./format.js";
import { Graph, colourOfChange, colourOfKind } from "./graph.js";
import { KINDS, Model } from "./model.js";
import { Table } from "./table.js";

/** @typedef {import("./model.js").Box} Box */

const VIEWS = ["flame", "callers", "table"];
const model = new Model(JSON.parse(byId("profile").textContent ?? ""));
const graph = new Graph(model, model.root(false, -1));
const table = new Table(model, (frame) => show("callers", frame));
const [metricChoice, threadChoice] = /** @type {HTMLSelectElement[]} */ (["metric", "thread"].map(byId));
const searchField = /** @type {HTMLInputElement} */ (byId("search"));
let [view, callee] = [VIEWS[0], -1];

/** @param {Box} box @returns {string[]} */
function describe(box) {
  const { data, metric } = model;
  const lines = [model.name(box.frame), `${amount(box.value, metric.unit)} (${percent(box.value, model.after.total[0])})`];
  if (!model.showsCallers && box.parent) lines[1] += `, self ${amount(model.after.self[box.nodes[0]], metric.unit)}`;
  if (metric.baseline) lines.push(`${signed(box.value - box.before, metric.unit)}, from ${amount(box.before, metric.unit)}`);
  if (box.frame < 0) return lines;
  const [kind, source, line] = [data.frameKinds[box.frame], data.strings[data.frameSources[box.frame]], data.frameLines[box.frame]];
  const tags = [kind >= KINDS.length ? "inlined" : "", kind % KINDS.length > 1 ? KINDS[kind % KINDS.length] : ""];
  lines.push(source && line ? `${source}:${line}` : source);
  return [...lines, [...tags, data.strings[data.frameBinaries[box.frame]]].filter(Boolean).join(", ")].filter(Boolean);
}

/** @param {Box} box @param {boolean} zooms */
function choose(box, zooms) {
  if (zooms) graph.zoom(box);
  graph.select(box);
  byId("status").textContent = describe(box).join(" \u00b7 ");
}

/** @param {string} name @param {number} frame whose callers to show, or -1 for those of every leaf */
function show(name, frame = -1) {
  [view, callee] = [name, frame];
  for (const other of VIEWS) byId(`view-${other}`).ariaPressed = String(other === view);
  byId("extent").hidden = view === "table";
  byId("functions").hidden = view !== "table";
  byId("tooltip").hidden = true;
  choose(model.root(view === "callers", callee), true);
  if (view === "table") table.draw();
  graph.scroller.scrollTop = 0;
}

function search() {
  const text = searchField.value;
  let pattern;
  try {
    pattern = new RegExp(text, "i");
  } catch {
    pattern = new RegExp(text.replace(/[^\w\s]/g, "\\$&"), "i"); // such as "operator("
  }
  model.search(text ? pattern : null);
  byId("matched").textContent = text && `${percent(model.matched(), model.after.total[0])} matched`;
  if (view === "table") table.draw();
  else graph.draw();
}

function refresh() {
  model.select(Number(metricChoice.value), Number(threadChoice.value));
  show(view, callee);
  search();
}

/** @param {boolean} isDarkWanted */
function setTheme(isDarkWanted) {
  document.documentElement.classList.toggle("dark", isDarkWanted);
  const keys = model.metric.baseline
    ? [["grew", colourOfChange(1)], ["shrank", colourOfChange(-1)]]
    : [1, KINDS.length + 1, 2, 3].map((kind) => [KINDS[kind] ?? "inlined", colourOfKind(kind, 12)]);
  byId("legend").replaceChildren();
  for (const [name, colour] of keys) byId("legend").appendChild(element("span", name)).style.background = colour;
  graph.draw();
}

/** @param {MouseEvent} event */
function hover(event) {
  const tooltip = byId("tooltip");
  const box = event.type === "mouseleave" ? null : graph.boxAt(event.offsetX, event.offsetY);
  tooltip.hidden = !box;
  graph.canvas.style.cursor = box ? "pointer" : "";
  if (box !== graph.hovered) {
    graph.hovered = box;
    tooltip.replaceChildren(...(box ? describe(box) : []).map((line) => element("div", line)));
    graph.draw();
  }
  const fitsBelow = event.clientY + 18 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8))}px`;
  tooltip.style.top = `${event.clientY + (fitsBelow ? 18 : -8 - tooltip.offsetHeight)}px`;
}

/** @param {string} key @returns {Box | null | undefined} */
function neighbour(key) {
  const box = graph.selected;
  const siblings = box.parent ? model.children(box.parent) : [box];
  const at = siblings.indexOf(box);
  return { ArrowUp: box.parent, ArrowDown: model.children(box)[0], ArrowLeft: siblings[at - 1], ArrowRight: siblings[at + 1] }[key];
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLSelectElement) return;
  if (target === searchField) {
    if (key === "Escape" || key === "Enter") graph.scroller.focus();
    if (key === "Escape") searchField.value = "";
    if (key === "Escape") search();
    return;
  }
  if (key === "/") searchField.focus();
  else if (key === "t") byId("theme").click();
  else if (VIEWS[Number(key) - 1]) show(VIEWS[Number(key) - 1]);
  else if (view === "table") return;
  else if (key === "Escape") show(view, graph.zoomed.parent ? callee : -1);
  else if (key === "c") show("callers", graph.selected.frame);
  else if (key === "Enter" && !(target instanceof HTMLButtonElement)) choose(graph.selected, true);
  else if (key.startsWith("Arrow")) choose(neighbour(key) ?? graph.selected, false);
  else return;
  event.preventDefault();
}

function fillControls() {
  const { title, metrics, strings, rowThreads, findings, warnings } = model.data;
  document.title = byId("title").textContent = title;
  metrics.forEach(({ name, unit }, index) => metricChoice.add(new Option(unit === "samples" ? `${name} (samples)` : name, String(index))));
  const threads = [...new Set(rowThreads)].filter(Boolean).sort((a, b) => strings[a].localeCompare(strings[b]));
  threadChoice.add(new Option("All threads", "-1"));
  for (const thread of threads) threadChoice.add(new Option(strings[thread], String(thread)));
  threadChoice.hidden = !threads.length;

  for (const { problem, cure } of findings) byId("notes").appendChild(element("li", problem)).append(element("div", `Cure: ${cure}`));
  for (const warning of warnings) byId("notes").append(element("li", warning));
  const [toggle, count] = [byId("notes-toggle"), findings.length + warnings.length];
  toggle.hidden = !count;
  toggle.textContent = `${count} note${count === 1 ? "" : "s"}`;
  toggle.onclick = () => (toggle.ariaExpanded = String(!byId("notes").toggleAttribute("hidden")));
}

fillControls();
for (const name of VIEWS) byId(`view-${name}`).onclick = () => show(name, name === "callers" ? graph.selected.frame : -1);
metricChoice.onchange = threadChoice.onchange = refresh;
searchField.oninput = search;
byId("theme").onclick = () => setTheme(!document.documentElement.classList.contains("dark"));
graph.canvas.onmousemove = graph.canvas.onmouseleave = hover;
graph.canvas.onclick = (/** @type {MouseEvent} */ event) =>
  choose(graph.boxAt(event.offsetX, event.offsetY) ?? graph.zoomed, true);
graph.scroller.onscroll = () => graph.draw();
document.onkeydown = press;
new ResizeObserver(() => graph.zoom(graph.zoomed)).observe(graph.scroller);
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
refresh();
