// The profile, unpacked. It never changes.
import { unpackIds, unpackSeries } from "./data.js";

/** @typedef {import("./data.js").Series} Series */
/** @typedef {import("./data.js").PackedSeries} PackedSeries */
/** @typedef {{name: string, process: string, id: string, key: string}} Thread `key` names it in the address */

export class Profile {
  /** @type {Map<PackedSeries, Series>} */
  #unpacked = new Map();

  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    this.strings = data.strings;
    this.frameNames = unpackIds(data.frameNames);
    this.frameBinaries = unpackIds(data.frameBinaries);
    this.frameSources = unpackIds(data.frameSources);
    this.frameLines = unpackIds(data.frameLines);
    this.frameKinds = unpackIds(data.frameKinds);
    this.siteFrames = unpackIds(data.siteFrames);
    this.siteLines = unpackIds(data.siteLines);
    this.siteInstructions = unpackIds(data.siteInstructions);
    this.rowNodes = unpackIds(data.rowNodes);
    this.rowThreads = unpackIds(data.rowThreads);

    this.nodeSites = unpackIds(data.nodeSites);
    this.nodeCount = this.nodeSites.length;
    this.nodeFrames = new Uint32Array(this.nodeCount);
    this.parents = unpackIds(data.nodeDistances);
    this.firstChild = new Uint32Array(this.nodeCount);
    this.nextSibling = new Uint32Array(this.nodeCount);
    for (let node = this.nodeCount - 1; node > 0; node--) {
      const parent = (this.parents[node] = node - this.parents[node]);
      this.nodeFrames[node] = this.siteFrames[this.nodeSites[node]];
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
    }

    const [processes, ids] = [unpackIds(data.threadProcesses), unpackIds(data.threadIds)];
    /** @type {Thread[]} */
    this.threads = Array.from(unpackIds(data.threadNames), (string, thread) => {
      const [name, id] = [data.strings[string], ids[thread] ? String(ids[thread] - 1) : ""];
      return { name, id, process: data.strings[processes[thread]], key: `${id}:${name}` };
    });
  }

  /** @param {number} frame -1 for the root @returns {string} */
  name(frame) {
    return frame < 0 ? "all" : this.strings[this.frameNames[frame]];
  }

  /** @param {PackedSeries} packed @returns {Series} */
  series(packed) {
    const series = this.#unpacked.get(packed) ?? unpackSeries(packed, this.rowNodes.length);
    this.#unpacked.set(packed, series);
    return series;
  }

  /** @param {(frame: number) => unknown} test @returns {Uint8Array} by node: whether it or a caller passes */
  under(test) {
    const marks = new Uint8Array(this.nodeCount);
    for (let node = 1; node < this.nodeCount; node++) marks[node] = marks[this.parents[node]] || +!!test(this.nodeFrames[node]);
    return marks;
  }

  /** @param {(frame: number) => unknown} test @returns {Uint8Array} by node: whether it or a callee passes */
  over(test) {
    const marks = new Uint8Array(this.nodeCount);
    for (let node = this.nodeCount - 1; node > 0; node--) if (marks[node] || test(this.nodeFrames[node])) marks[node] = marks[this.parents[node]] = 1;
    return marks;
  }

  /** @param {string} name @returns {number[]} the nodes of a function, without those of its recursion */
  outermost(name) {
    const string = this.strings.indexOf(name);
    const marks = this.under((frame) => this.frameNames[frame] === string);
    const nodes = [];
    for (let node = 1; node < this.nodeCount; node++) if (marks[node] && !marks[this.parents[node]]) nodes.push(node);
    return nodes;
  }
}
