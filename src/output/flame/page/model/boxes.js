// The trees that are drawn. A box joins the nodes of one function, and gets its children when they are needed.

/**
 * @typedef {object} Box
 * @property {number} frame -1 for the root of all
 * @property {number} value
 * @property {number} before in a comparison
 * @property {number} self among callees
 * @property {number} width in units of value
 * @property {number} left likewise
 * @property {number} depth
 * @property {Box | null} parent
 * @property {Box[] | null} children
 * @property {number} start with `end`, where its grower keeps its nodes
 * @property {number} end
 *
 * @typedef {object} Grower
 * @property {Box} root
 * @property {(box: Box) => Box[]} split gives its children, and is called once for a box
 * @property {(box: Box, matches: import("./search.js").Matches) => boolean} mayMatch whether a match may lie beyond it
 */

/** @param {number} frame @param {Box | null} parent @returns {Box} */
export function newBox(frame, parent) {
  return { frame, value: 0, before: 0, self: 0, width: 0, left: 0, depth: parent ? parent.depth + 1 : 0, parent, children: null, start: 0, end: 0 };
}

export class BoxTree {
  /** @param {Grower} grower @param {string} sizedBy "after" or "before"; else both, so that nothing in a comparison lacks a box */
  constructor(grower, sizedBy) {
    this.grower = grower;
    this.root = grower.root;
    this.measure = (/** @type {Box} */ box) => (box.width = (sizedBy === "before" ? 0 : box.value) + (sizedBy === "after" ? 0 : box.before));
    this.measure(this.root);
  }

  /** @param {Box} box @returns {Box[]} the widest first */
  children(box) {
    if (box.children) return box.children;
    box.children = this.grower.split(box).filter((child) => this.measure(child) > 0).sort((a, b) => b.width - a.width || a.frame - b.frame);
    let left = box.left;
    for (const child of box.children) {
      child.left = left;
      left += child.width;
    }
    return box.children;
  }

  /** @param {number[]} frames below the root @returns {Box} the last of them that is there */
  follow(frames) {
    let box = this.root;
    for (const frame of frames) {
      const child = this.children(box).find((other) => other.frame === frame);
      if (!child) break;
      box = child;
    }
    return box;
  }

  /** @param {import("./search.js").Matches} matches @param {number} most @returns {Box[]} those that are under no other */
  matching(matches, most) {
    const found = [];
    for (let pending = [this.root], box; found.length < most && (box = pending.pop()); ) {
      if (box.parent && matches.frames[box.frame]) found.push(box);
      else if (this.grower.mayMatch(box, matches)) for (const child of [...this.children(box)].reverse()) pending.push(child);
    }
    return found;
  }
}

/** @param {Box} box @returns {number[]} the frames that lead to it */
export function pathOf(box) {
  const frames = [];
  for (let at = box; at.parent; at = at.parent) frames.push(at.frame);
  return frames.reverse();
}
