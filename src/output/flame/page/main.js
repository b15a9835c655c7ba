// Joins the parts. Each control only changes the state, and every change draws the page from it.
import { byId } from "./base/dom.js";
import { change, state, watchState } from "./base/state.js";
import { drawLegend, fillCaptions } from "./controls/captions.js";
import { drawMenus, fillMenus } from "./controls/choices.js";
import { Finder } from "./controls/finder.js";
import { listenToKeys } from "./controls/keys.js";
import { Profile } from "./model/profile.js";
import { Selection } from "./model/selection.js";
import { TimePanel } from "./time/panel.js";
import { GraphView } from "./views/graph.js";
import { SourceView } from "./views/source.js";
import { TableView } from "./views/table.js";
import { centredOn } from "./views/view.js";

const profile = new Profile(JSON.parse(byId("profile").textContent ?? ""));
const selection = new Selection(profile);
/** @type {Record<string, import("./views/view.js").View>} in the order of their keys */
const views = {
  flame: new GraphView(selection, "flame"),
  inverted: new GraphView(selection, "inverted"),
  callers: new GraphView(selection, "callers"),
  table: new TableView(selection),
  source: new SourceView(selection),
};
const currentView = () => (Object.hasOwn(views, state.view) ? views[state.view] : views.flame);
const finder = new Finder(selection, currentView);
const timePanel = profile.data.time && new TimePanel(selection, profile.data.time);
let drawnView = currentView();

function drawPage() {
  const view = currentView();
  for (const [name, other] of Object.entries(views)) {
    byId(`view-${name}`).ariaPressed = String(other === view);
    byId(other.panel).hidden = other.panel !== view.panel;
  }
  if (view !== drawnView) byId("scroller").scrollTop = 0;
  drawnView = view;
  drawMenus(selection);
  finder.draw();
  timePanel?.draw();
  view.draw();
}

/** The views of one function take the one that is chosen. @param {string} name */
function showView(name) {
  const isOfFunction = name === "callers" || name === "source";
  change({ view: name, ...(isOfFunction && centredOn(currentView().chosenFunction() || selection.functionName())) });
}

/** @param {boolean} [isDarkWanted] the other one if not given */
function setTheme(isDarkWanted) {
  document.documentElement.classList.toggle("dark", isDarkWanted);
  drawLegend(profile);
}

function switchTheme() {
  setTheme();
  drawPage();
}

for (const name of Object.keys(views)) byId(`view-${name}`).onclick = () => showView(name);
byId("theme").onclick = switchTheme;
listenToKeys({
  ...Object.fromEntries(Object.keys(views).map((name, at) => [at + 1, () => showView(name)])),
  c: () => showView("callers"),
  s: () => showView("source"),
  "/": () => byId("search").focus(),
  n: () => finder.step(1),
  N: () => finder.step(-1),
  a: () => timePanel?.toggle("threads"),
  h: () => timePanel?.toggle("heat"),
  "[": () => timePanel?.shift(-1),
  "]": () => timePanel?.shift(1),
  t: switchTheme,
}, currentView);

fillCaptions(profile);
fillMenus(profile);
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
watchState(drawPage);
new ResizeObserver(() => requestAnimationFrame(drawPage)).observe(byId("scroller"));
requestAnimationFrame(() => setTimeout(() => performance.mark("drawn"))); // for the benchmark
