// The three graphs: choosing, zooming and stepping among their boxes.
import { byId } from "../base/dom.js";
import { clamp } from "../base/format.js";
import { change, state } from "../base/state.js";
import { hideTooltip, showTooltip } from "../base/tooltip.js";
import { BoxTree, pathOf } from "../model/boxes.js";
import { Callees } from "../model/callees.js";
import { Callers } from "../model/callers.js";
import { remembered } from "../model/selection.js";
import { framesOfZoom, zoomedOut, zoomedTo } from "../model/zoom.js";
import { MARGIN, ROW, layOut, placeAt } from "./layout.js";
import { paintGraph } from "./paint.js";
import { describeFrame, describeFunction, describeValues, setStatus } from "./view.js";

/** @typedef {import("./layout.js").Wing} Wing */
/** @typedef {import("./layout.js").Pick} Pick */
/** @typedef {import("../model/boxes.js").Box} Box */

const MOST_MATCHES = 1000;

export class GraphView {
  panel = "extent";
  #canvas = /** @type {HTMLCanvasElement} */ (byId("graph"));
  #scroller = byId("scroller");
  /** @type {import("./layout.js").Layout} */
  #layout = { places: [], dust: [], top: 0, height: 0 };
  /** @type {Box | null} */
  #hovered = null;
  /** The chosen box, in terms that outlast its tree. It is forgotten when the zoom changes under it. */
  #chosen = { wing: 0, path: /** @type {number[]} */ ([]), zoom: /** @type {string | null} */ (null) };
  /** How far below the top of the window the root is. */
  #rootOffset = MARGIN;

  /** @param {import("../model/selection.js").Selection} selection @param {"flame" | "inverted" | "callers"} kind */
  constructor(selection, kind) {
    const { profile } = selection;
    this.selection = selection;
    this.centre = () => (kind === "callers" ? selection.functionName() : "");
    const roots = remembered(() => [this.centre()], () => (kind === "callers" ? profile.outermost(this.centre()) : null));
    const grow = (/** @type {typeof Callees | typeof Callers} */ Grower) =>
      new BoxTree(new Grower(profile, selection.byNode(), roots()), profile.data.comparison ? state.width : "");
    /** @type {() => Wing[]} */
    this.wings = remembered(() => [selection.byNode(), roots(), state.width], () =>
      kind === "callers"
        ? [{ key: "callees", tree: grow(Callees), direction: 1 }, { key: "callers", tree: grow(Callers), direction: -1 }]
        : [{ key: kind, tree: grow(kind === "flame" ? Callees : Callers), direction: 1 }]);
    this.matching = remembered(() => [this.wings(), selection.matches()], () => {
      const matches = selection.matches();
      const picks = matches ? this.wings().flatMap((wing) => wing.tree.matching(matches, MOST_MATCHES + 1).map((box) => ({ wing, box }))) : [];
      return picks.sort((a, b) => b.box.width - a.box.width);
    });
  }

  /** @returns {string} */
  #zoomKey() {
    return JSON.stringify([state.function && this.centre(), ...this.wings().map((wing) => state[wing.key])]);
  }

  /** @returns {Pick} */
  #pick() {
    const wing = this.wings()[this.#chosen.wing];
    return { wing, box: wing.tree.follow(this.#chosen.path) };
  }

  /** @param {Pick} pick @returns {string[]} */
  #describe({ wing, box }) {
    const { selection } = this;
    if (!box.parent && this.centre()) return [...describeFunction(selection, this.centre()), ...describeFrame(selection, box.frame)];
    const self = box.parent && wing.tree.grower instanceof Callees ? box.self : undefined;
    return [selection.profile.name(box.frame), ...describeValues(selection, { ...box, self }), ...describeFrame(selection, box.frame)];
  }

  draw() {
    const [wings, scroller] = [this.wings(), this.#scroller];
    const isNewZoom = this.#chosen.zoom !== this.#zoomKey();
    if (isNewZoom) {
      const wing = Math.max(0, wings.findIndex(({ key }) => state[key]));
      this.#chosen = { wing, path: framesOfZoom(state[wings[wing].key]), zoom: this.#zoomKey() };
      if (wings.length > 1) this.#rootOffset = (scroller.clientHeight - ROW) / 2;
    }
    this.#layout = layOut(wings.map((wing) => ({ wing, box: wing.tree.follow(framesOfZoom(state[wing.key])) })), scroller.clientWidth);
    byId("extent").style.height = `${Math.max(this.#layout.height, scroller.clientHeight)}px`;
    scroller.scrollTop = this.#layout.top - this.#rootOffset;
    if (isNewZoom) this.#scrollTo(this.#pick());
    this.#listen();
    this.#paint();
    setStatus(this.#describe(this.#pick()));
  }

  #paint() {
    const { box } = this.#pick();
    paintGraph(this.#canvas, this.#scroller, this.selection, this.#layout, box.frame < 0 ? null : box, this.#hovered);
  }

  /** The graphs share a canvas, which answers to the one that drew last. */
  #listen() {
    const under = (/** @type {MouseEvent} */ event) => placeAt(this.#layout, event.offsetX, event.offsetY + this.#scroller.scrollTop);
    this.#canvas.onclick = (event) => {
      const place = under(event);
      if (place) this.#choose(place, place.box);
    };
    this.#canvas.onpointermove = this.#canvas.onpointerleave = (event) => {
      const place = event.type === "pointerleave" ? null : under(event);
      showTooltip(event, place ? this.#describe(place) : []);
      this.#canvas.style.cursor = place ? "pointer" : "";
      if (this.#hovered === (place?.box ?? null)) return;
      this.#hovered = place?.box ?? null;
      this.#paint();
    };
    this.#scroller.onscroll = () => {
      if (byId(this.panel).hidden) return;
      this.#rootOffset = this.#layout.top - this.#scroller.scrollTop;
      this.#paint();
    };
  }

  /** Leaves room for some of the box's children. @param {Pick} pick */
  #scrollTo({ wing, box }) {
    const [y, { clientHeight, scrollTop }] = [this.#layout.top + box.depth * wing.direction * ROW, this.#scroller];
    const room = Math.min(4 * ROW, clientHeight / 3);
    this.#scroller.scrollTop = clamp(scrollTop, y + ROW + room - clientHeight, y - room);
    this.#rootOffset = this.#layout.top - this.#scroller.scrollTop;
  }

  /** @param {Pick} pick @param {Box | null} zoomed @param {"push" | "replace"} how */
  #choose(pick, zoomed, how = "push") {
    const { wing, box } = pick;
    const zooms = !zoomed ? {} : zoomed.parent ? { [wing.key]: zoomedTo(state[wing.key], pathOf(zoomed)) } : Object.fromEntries(this.wings().map(({ key }) => [key, ""]));
    const offset = this.#rootOffset;
    change(zooms, how);
    this.#chosen = { wing: this.wings().indexOf(wing), path: pathOf(box), zoom: this.#zoomKey() };
    this.#scroller.scrollTop = this.#layout.top - offset;
    this.#scrollTo(pick);
    this.#paint();
    hideTooltip();
    setStatus(this.#describe(pick));
  }

  /** Chooses a box, and zooms no more than it takes to see it. @param {Pick} pick */
  #reveal(pick) {
    const isSeen = !pick.box.parent || this.#layout.places.some(({ box, width }) => box === pick.box && width >= 4);
    let around = pick.box;
    while (around.parent && around.parent.width < 30 * pick.box.width) around = around.parent;
    this.#choose(pick, isSeen ? null : around, state[pick.wing.key] ? "replace" : "push");
  }

  /** @param {string} key @returns {Pick} */
  #neighbour(key) {
    let { wing, box } = this.#pick();
    const direction = key === "ArrowDown" ? 1 : key === "ArrowUp" ? -1 : 0;
    if (!box.parent) box = (wing = this.wings().find((other) => other.direction === direction) ?? wing).tree.root;
    if (direction) return { wing, box: (direction === wing.direction ? wing.tree.children(box)[0] : box.parent) ?? box };
    const siblings = box.parent ? wing.tree.children(box.parent) : [box];
    return { wing, box: siblings[siblings.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)] ?? box };
  }

  /** @param {string} key @returns {boolean} */
  press(key) {
    const pick = this.#pick();
    const zoomed = [pick.wing, ...this.wings()].find((wing) => state[wing.key]);
    if (key === "Enter") this.#choose(pick, pick.box);
    else if (key === "Escape" && zoomed) change({ [zoomed.key]: zoomedOut(state[zoomed.key]) });
    else if (key.startsWith("Arrow")) this.#reveal(this.#neighbour(key));
    else return false;
    return true;
  }

  chosenFunction() {
    const { box } = this.#pick();
    return box.frame < 0 ? "" : this.selection.profile.name(box.frame);
  }

  countMatches() {
    const { length } = this.matching();
    return { count: Math.min(length, MOST_MATCHES), hasMore: length > MOST_MATCHES };
  }

  /** @param {number} index */
  showMatch(index) {
    this.#reveal(this.matching()[index]);
  }
}
