// The trees that are drawn. A box joins the nodes of one function, and gets its children when they are needed.

/**
 * @typedef {object} Box
 * @property {number} frame -1 for the root of all
 * @property {number} value
 * @property {number} before in a comparison
 * @property {number} width in units of value
 * @property {number} left likewise
 * @property {number} depth
 * @property {Box | null} parent
 * @property {Box[] | null} children
 * @property {number[]} nodes those that it stands for
 * @property {number[]} weighed for each of them, the node whose samples it has
 */

/** @typedef {"callees" | "callers" | "leaves"} Growth "leaves" are the callers of whatever had a sample */

export class BoxTree {
  /**
   * @param {import("./profile.js").Profile} profile @param {import("./selection.js").Sides} sides
   * @param {Growth} growth @param {number[] | null} roots the nodes of one function, or null for all
   * @param {string} sizedBy "after" or "before"; else both, so that nothing in a comparison lacks a box
   */
  constructor(profile, { after, before }, growth, roots, sizedBy) {
    const part = growth === "leaves" ? "self" : "total";
    this.profile = profile;
    this.growth = growth;
    this.values = after[part];
    this.valuesBefore = before?.[part];
    this.sizedBy = before ? sizedBy : "after";
    this.root = this.#newBox(roots?.length ? profile.nodeFrames[roots[0]] : -1, null);
    if (growth === "leaves") for (let node = 0; node < profile.nodeCount; node++) this.#add(this.root, node, node);
    else for (const node of roots ?? [0]) this.#add(this.root, node, node);
  }

  /** @param {number} frame @param {Box | null} parent @returns {Box} */
  #newBox(frame, parent) {
    return { frame, value: 0, before: 0, width: 0, left: 0, depth: parent ? parent.depth + 1 : 0, parent, children: null, nodes: [], weighed: [] };
  }

  /** @param {Box} box @param {number} node @param {number} weighed */
  #add(box, node, weighed) {
    const value = this.values[weighed];
    const before = this.valuesBefore ? this.valuesBefore[weighed] : 0;
    if (!value && !before) return;
    box.value += value;
    box.before += before;
    box.width += this.sizedBy === "after" ? value : this.sizedBy === "before" ? before : value + before;
    box.nodes.push(node);
    box.weighed.push(weighed);
  }

  /** @param {Box} box @returns {Box[]} the widest first */
  children(box) {
    if (box.children) return box.children;
    const { nodeFrames, parents, firstChild, nextSibling } = this.profile;
    /** @type {Map<number, Box>} */
    const byFrame = new Map();
    const add = (/** @type {number} */ node, /** @type {number} */ weighed) => {
      let child = byFrame.get(nodeFrames[node]);
      if (!child) byFrame.set(nodeFrames[node], (child = this.#newBox(nodeFrames[node], box)));
      this.#add(child, node, weighed);
    };
    box.nodes.forEach((node, at) => {
      if (this.growth === "callees") {
        for (let child = firstChild[node]; child; child = nextSibling[child]) add(child, child);
      } else {
        const next = box.frame < 0 ? node : parents[node];
        if (next) add(next, box.weighed[at]);
      }
    });
    box.children = [...byFrame.values()].filter((child) => child.width > 0).sort((a, b) => b.width - a.width);
    let left = box.left;
    for (const child of box.children) [child.left, left] = [left, left + child.width];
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
    const leadsToMatch = this.growth === "callees" ? matches.over : matches.under;
    const found = [];
    for (let pending = [this.root], box; found.length < most && (box = pending.pop()); ) {
      if (box.parent && matches.frames[box.frame]) found.push(box);
      else if (box.nodes.some((node) => leadsToMatch[node])) for (const child of [...this.children(box)].reverse()) pending.push(child);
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
