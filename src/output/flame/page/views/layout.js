// Where the boxes of a graph go. A graph has one wing, or two that grow up and down from a common root.

/** @typedef {import("../model/boxes.js").Box} Box */

/**
 * @typedef {object} Wing
 * @property {"flame" | "inverted" | "callers" | "callees"} key of its zoom in the state
 * @property {import("../model/boxes.js").BoxTree} tree
 * @property {1 | -1} direction 1 is downwards
 *
 * @typedef {{wing: Wing, box: Box}} Pick
 * @typedef {Pick & {x: number, width: number, row: number, isContext: boolean}} Place `row` is 0 at the root
 * @typedef {{x: number, width: number, row: number}} Dust a run of boxes that are each too narrow to see
 * @typedef {{places: Place[], dust: Dust[], top: number, height: number}} Layout `top` is the y of row 0
 */

export const ROW = 20;
export const MARGIN = 12;
const NARROWEST_BOX = 0.7;

/**
 * Shows each wing's zoomed box at the full width, and its ancestors as context.
 * @param {Pick[]} zoomed @param {number} room in pixels @returns {Layout}
 */
export function layOut(zoomed, room) {
  const full = room - 2 * MARGIN;
  /** @type {Place[]} */
  const places = [];
  /** @type {Dust[]} */
  const dust = [];
  for (const { wing, box: target } of zoomed) {
    const scale = full / (target.width || 1);
    const place = (/** @type {Box} */ box, /** @type {number} */ x, /** @type {number} */ width) => {
      const isContext = box.depth < target.depth && (!!box.parent || zoomed.length === 1);
      if (box.parent || wing.direction > 0) places.push({ wing, box, x: MARGIN + x, width, row: box.depth * wing.direction, isContext });
    };
    for (let box = /** @type {Box | null} */ (target); box; box = box.parent) place(box, 0, full);
    for (let pending = [target], box; (box = pending.pop()); ) {
      const children = wing.tree.children(box);
      for (const child of children) {
        const x = (child.left - target.left) * scale;
        if (child.width * scale < NARROWEST_BOX) {
          const end = children[children.length - 1];
          dust.push({ x: MARGIN + x, width: (end.left + end.width - child.left) * scale, row: child.depth * wing.direction });
          break;
        }
        place(child, x, child.width * scale);
        pending.push(child);
      }
    }
  }
  const first = places.reduce((least, { row }) => Math.min(least, row), 0);
  const last = places.reduce((most, { row }) => Math.max(most, row), 0);
  return { places, dust: dust.filter(({ width }) => width >= 2), top: MARGIN - first * ROW, height: (last - first + 1) * ROW + 2 * MARGIN };
}

/** @param {Layout} layout @param {number} x @param {number} y @returns {Place | null} */
export function placeAt({ places, top }, x, y) {
  const row = Math.floor((y - top) / ROW);
  return places.find((place) => place.row === row && x >= place.x && x < place.x + place.width) ?? null;
}
