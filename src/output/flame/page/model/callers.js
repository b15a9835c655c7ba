// Grows boxes towards the roots. Every stack is in one list, where a box has a run of them.
// Splitting a box moves its stacks up by one frame, and sorts its run among its children.
import { newBox } from "./boxes.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {{nodes: Uint32Array, values: Float64Array, before: Float64Array}} Stacks each has got as far as its node */

/** @param {number} count @returns {Stacks} */
function newStacks(count) {
  return { nodes: new Uint32Array(count), values: new Float64Array(count), before: new Float64Array(count) };
}

export class Callers {
  /**
   * @param {import("./profile.js").Profile} profile @param {import("./selection.js").Sides} sides
   * @param {number[] | null} roots the nodes of one function, or null for whatever had a sample
   */
  constructor(profile, sides, roots) {
    const part = roots ? "total" : "self";
    const [values, before, count] = [sides.after[part], sides.before?.[part], roots?.length ?? profile.nodeCount];
    const [root, stacks] = [newBox(roots?.length ? profile.nodeFrames[roots[0]] : -1, null), newStacks(count)];
    for (let at = 0; at < count; at++) {
      const node = roots ? roots[at] : at;
      if (!values[node] && !before?.[node]) continue;
      root.value += stacks.values[root.end] = values[node];
      if (before) root.before += stacks.before[root.end] = before[node];
      stacks.nodes[root.end++] = node;
    }
    this.profile = profile;
    this.root = root;
    this.compares = !!before;
    this.stacks = stacks;
    this.spare = newStacks(root.end);
    /** @type {(Box | null)[]} all null between splits */
    this.byFrame = new Array(profile.frameNames.length).fill(null);
  }

  /** Moves the stacks of a box up, and counts them in its children. @param {Box} box @returns {Box[]} */
  #climb(box) {
    const { byFrame, compares, profile: { nodeFrames, parents }, stacks: { nodes, values, before } } = this;
    const children = [];
    for (let at = box.start; at < box.end; at++) {
      const node = (nodes[at] = box.frame < 0 ? nodes[at] : parents[nodes[at]]);
      if (!node) continue;
      let child = byFrame[nodeFrames[node]];
      if (!child) children.push((child = byFrame[nodeFrames[node]] = newBox(nodeFrames[node], box)));
      child.value += values[at];
      if (compares) child.before += before[at];
      child.end++;
    }
    return children;
  }

  /** @param {Box} box @param {Box[]} children */
  #deal(box, children) {
    const { byFrame, compares, stacks, spare, profile: { nodeFrames } } = this;
    let next = box.start;
    for (const child of children) {
      child.start = next;
      next += child.end;
      child.end = child.start;
    }
    for (let at = box.start; at < box.end; at++) {
      const child = stacks.nodes[at] ? byFrame[nodeFrames[stacks.nodes[at]]] : null;
      if (!child) continue;
      spare.nodes[child.end] = stacks.nodes[at];
      if (compares) spare.before[child.end] = stacks.before[at];
      spare.values[child.end++] = stacks.values[at];
    }
    for (let at = box.start; at < next; at++) {
      stacks.nodes[at] = spare.nodes[at];
      stacks.values[at] = spare.values[at];
      if (compares) stacks.before[at] = spare.before[at];
    }
  }

  /** @param {Box} box @returns {Box[]} */
  split(box) {
    const children = this.#climb(box);
    if (children.length === 1 && children[0].end === box.end - box.start) Object.assign(children[0], { start: box.start, end: box.end });
    else this.#deal(box, children);
    for (const child of children) this.byFrame[child.frame] = null;
    return children;
  }

  /** A box that was split has lost its nodes. @param {Box} box @param {import("./search.js").Matches} matches @returns {boolean} */
  mayMatch(box, matches) {
    return !!box.children || this.stacks.nodes.subarray(box.start, box.end).some((node) => matches.under[node]);
  }
}
