// Grows boxes towards the leaves.
import { newBox } from "./boxes.js";

/** @typedef {import("./boxes.js").Box} Box */

export class Callees {
  /** @type {number[]} those of every box, one box after the other */
  #nodes = [];

  /**
   * @param {import("./profile.js").Profile} profile @param {import("./selection.js").Sides} sides
   * @param {number[] | null} roots the nodes of one function, or null for all
   */
  constructor(profile, sides, roots) {
    this.profile = profile;
    this.sides = sides;
    this.root = this.#boxOf(roots?.length ? profile.nodeFrames[roots[0]] : -1, null, roots ?? [0]);
  }

  /** @param {number} frame @param {Box | null} parent @param {number[]} nodes @returns {Box} */
  #boxOf(frame, parent, nodes) {
    const [box, { after, before }] = [newBox(frame, parent), this.sides];
    box.start = this.#nodes.length;
    for (const node of nodes) {
      box.value += after.total[node];
      box.self += after.self[node];
      box.before += before ? before.total[node] : 0;
      this.#nodes.push(node);
    }
    box.end = this.#nodes.length;
    return box;
  }

  /** @param {Box} box @returns {Box[]} */
  split(box) {
    const { nodeFrames, firstChild, nextSibling } = this.profile;
    /** @type {Map<number, number[]>} */
    const byFrame = new Map();
    for (let at = box.start; at < box.end; at++) {
      for (let node = firstChild[this.#nodes[at]]; node; node = nextSibling[node]) {
        const nodes = byFrame.get(nodeFrames[node]);
        if (nodes) nodes.push(node);
        else byFrame.set(nodeFrames[node], [node]);
      }
    }
    return Array.from(byFrame, ([frame, nodes]) => this.#boxOf(frame, box, nodes));
  }

  /** @param {Box} box @param {import("./search.js").Matches} matches @returns {boolean} */
  mayMatch(box, matches) {
    return this.#nodes.slice(box.start, box.end).some((node) => matches.over[node]);
  }
}
