// A zoom as the address has it: the frames that lead to a box, such as "0.1a-3", with a dash where an earlier zoom ended.

/** @param {string} zoom @returns {number[]} */
export function framesOfZoom(zoom) {
  return zoom ? zoom.split(/[.-]/).map((frame) => parseInt(frame, 36)) : [];
}

/** @param {string} zoom @returns {string} the one before it */
export function zoomedOut(zoom) {
  return zoom.split("-").slice(0, -1).join("-");
}

/** @param {string} zoom @param {number[]} path @returns {string} which keeps the earlier zooms that are on the way */
export function zoomedTo(zoom, path) {
  while (framesOfZoom(zoom).some((frame, depth) => frame !== path[depth])) zoom = zoomedOut(zoom);
  const rest = path.slice(framesOfZoom(zoom).length).map((frame) => frame.toString(36));
  return [zoom, rest.join(".")].filter(Boolean).join("-");
}
