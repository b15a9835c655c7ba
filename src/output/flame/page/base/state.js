// All that the user has chosen. It lives in the address, so that reloading, Back and a link keep it.

const DEFAULTS = {
  view: "flame",
  event: "",
  thread: "",
  time: "", // as --time takes it
  tracks: "",
  search: "",
  regex: "",
  function: "",
  sort: "",
  width: "",
  // The zoom of each tree.
  flame: "",
  inverted: "",
  callers: "",
  callees: "",
};

/** @typedef {typeof DEFAULTS} State */

/** Only change() and the history may write it. */
export const state = { ...DEFAULTS };

const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS));
let onChange = () => {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of STATE_KEYS) state[key] = given.get(key) ?? DEFAULTS[key];
  onChange();
}

/**
 * @param {Partial<State>} changes
 * @param {"push" | "replace" | "preview"} how it enters the history; a preview does not
 */
export function change(changes, how = "push") {
  Object.assign(state, changes);
  const query = String(new URLSearchParams(STATE_KEYS.filter((key) => state[key] !== DEFAULTS[key]).map((key) => [key, state[key]])));
  if (how !== "preview" && query !== location.hash.slice(1)) history[`${how}State`](null, "", `#${query}`);
  onChange();
}

/** Calls `listener` now, and after every change. @param {() => void} listener */
export function watchState(listener) {
  onChange = listener;
  addEventListener("popstate", readAddress);
  readAddress();
}
