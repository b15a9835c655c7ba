// The profile, and the trees that are drawn from it.

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} unit
 * @property {number[]} values by row
 * @property {number[]} [baseline] by row, in a comparison
 * @property {boolean} [normalize]
 *
 * @typedef {object} Data Node 0 is the root, and a node's parent lies its distance before it.
 * @property {string} title
 * @property {string[]} strings
 * @property {number[]} frameNames
 * @property {number[]} frameBinaries
 * @property {number[]} frameSources
 * @property {number[]} frameLines
 * @property {number[]} frameKinds an index of KINDS, plus their number if it is inlined
 * @property {number[]} nodeDistances
 * @property {number[]} nodeFrames
 * @property {number[]} rowNodes
 * @property {number[]} rowThreads
 * @property {Metric[]} metrics
 * @property {{problem: string, cure: string}[]} findings
 * @property {string[]} warnings
 *
 * @typedef {{self: Float64Array, total: Float64Array}} Sums
 *
 * @typedef {object} Box A frame of a drawn tree. Its children are made when they are needed.
 * @property {number} frame -1 for the root of all
 * @property {number} value
 * @property {number} before
 * @property {number} left where it starts, in units of value
 * @property {number} depth
 * @property {Box | null} parent
 * @property {Box[] | null} children
 * @property {number[]} nodes its node; or among callers, each node and then the one that it weighs
 */

export const KINDS = ["other", "user", "kernel", "JIT"];

export class Model {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.count = data.nodeFrames.length;
    this.parents = Uint32Array.from(data.nodeDistances, (distance, node) => node - distance);
    this.firstChild = new Uint32Array(this.count);
    this.nextSibling = new Uint32Array(this.count);
    for (let node = this.count - 1; node > 0; node--) {
      this.nextSibling[node] = this.firstChild[this.parents[node]];
      this.firstChild[this.parents[node]] = node;
    }
    this.metric = data.metrics[0];
    this.after = this.before = this.sum([], -1);
    this.showsCallers = false;
    /** @type {Uint8Array | null} by frame */
    this.matches = null;
  }

  /** @param {number} frame @returns {string} */
  name(frame) {
    return frame < 0 ? "all" : this.data.strings[this.data.frameNames[frame]];
  }

  /** @param {number[]} values @param {number} thread @param {number} scale @returns {Sums} by node */
  sum(values, thread, scale = 1) {
    const self = new Float64Array(this.count);
    values.forEach((value, row) => {
      if (thread < 0 || this.data.rowThreads[row] === thread) self[this.data.rowNodes[row]] += value * scale;
    });
    const total = self.slice();
    for (let node = this.count - 1; node > 0; node--) total[this.parents[node]] += total[node];
    return { self, total };
  }

  /** @param {number} metric @param {number} thread the string of its name, or -1 for all */
  select(metric, thread) {
    this.metric = this.data.metrics[metric];
    const { values, baseline = [], normalize } = this.metric;
    const add = (/** @type {number[]} */ list) => list.reduce((sum, value) => sum + value, 0);
    this.after = this.sum(values, thread);
    this.before = this.sum(baseline, thread, normalize && add(baseline) ? add(values) / add(baseline) : 1);
  }

  /** @param {RegExp | null} pattern */
  search(pattern) {
    this.matches = pattern && Uint8Array.from(this.data.frameNames, (name) => +pattern.test(this.data.strings[name]));
  }

  /** @param {(frame: number) => boolean} test @returns {number[]} the nodes that pass, and are under no other */
  outermost(test) {
    const covered = new Uint8Array(this.count);
    const found = [];
    for (let node = 1; node < this.count; node++) {
      covered[node] = covered[this.parents[node]];
      if (covered[node] || !test(this.data.nodeFrames[node])) continue;
      covered[node] = 1;
      found.push(node);
    }
    return found;
  }

  /** @returns {number} the value of the samples that have a matching frame */
  matched() {
    return this.outermost((frame) => !!this.matches?.[frame]).reduce((sum, node) => sum + this.after.total[node], 0);
  }

  /** @param {Sums} sums @returns {Sums} by the string of a name. Recursion counts once. */
  byFunction(sums) {
    const { strings, frameNames, nodeFrames } = this.data;
    const [self, total, onPath] = [0, 1, 2].map(() => new Float64Array(strings.length));
    for (let node = this.firstChild[0]; node; ) {
      const name = frameNames[nodeFrames[node]];
      self[name] += sums.self[node];
      if (!onPath[name]++) total[name] += sums.total[node];
      let next = this.firstChild[node];
      for (; !next && node; node = this.parents[node]) {
        onPath[frameNames[nodeFrames[node]]]--;
        next = this.nextSibling[node];
      }
      node = next;
    }
    return { self, total };
  }

  /** @param {number} frame @param {number[]} nodes @param {Box | null} parent @param {"self" | "total"} part @returns {Box} */
  box(frame, nodes, parent, part) {
    const box = { frame, value: 0, before: 0, left: 0, depth: parent ? parent.depth + 1 : 0, parent, children: null, nodes };
    for (let i = this.showsCallers ? 1 : 0; i < nodes.length; i += 2) {
      box.value += this.after[part][nodes[i]];
      box.before += this.before[part][nodes[i]];
    }
    return box;
  }

  /** @param {boolean} showsCallers @param {number} callee a frame, or -1 for every leaf @returns {Box} */
  root(showsCallers, callee) {
    const { frameNames } = this.data;
    this.showsCallers = showsCallers;
    if (!showsCallers) return this.box(-1, [0], null, "total");
    const nodes = [];
    if (callee >= 0) {
      for (const node of this.outermost((frame) => frameNames[frame] === frameNames[callee])) nodes.push(this.parents[node], node);
      return this.box(callee, nodes, null, "total");
    }
    for (let node = 1; node < this.count; node++) if (this.after.self[node] || this.before.self[node]) nodes.push(node, node);
    return this.box(-1, nodes, null, "self");
  }

  /** @param {Box} box @returns {Box[]} the widest first */
  children(box) {
    if (box.children) return box.children;
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    let root = box;
    if (this.showsCallers) {
      while (root.parent) root = root.parent;
      for (let i = 0; i < box.nodes.length; i += 2) {
        if (!box.nodes[i]) continue;
        const frame = this.data.nodeFrames[box.nodes[i]];
        if (!groups.has(frame)) groups.set(frame, []);
        groups.get(frame)?.push(this.parents[box.nodes[i]], box.nodes[i + 1]);
      }
    } else {
      for (let node = this.firstChild[box.nodes[0]]; node; node = this.nextSibling[node]) groups.set(this.data.nodeFrames[node], [node]);
    }
    const part = this.showsCallers && root.frame < 0 ? "self" : "total";
    box.children = [...groups].map(([frame, nodes]) => this.box(frame, nodes, box, part)).filter((child) => child.value > 0);
    box.children.sort((a, b) => b.value - a.value);
    let left = box.left;
    for (const child of box.children) [child.left, left] = [left, left + child.value];
    return box.children;
  }
}
