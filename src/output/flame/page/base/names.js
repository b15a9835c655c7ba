// Making a function's name fit. What tells it from its neighbours is at the end of its scopes, so that goes last.

/** @param {string} name @returns {string} with an ellipsis for each outermost list of template arguments */
function withoutArguments(name) {
  let [depth, kept] = [0, ""];
  for (const [part] of name.matchAll(/operator ?[<>=-]+|->|[<>]|[^<>o-]+|[o-]/g)) {
    const isList = part === "<" && (depth > 0 || /\w$|::$/.test(kept));
    if (isList && !depth++) kept += "<\u2026>";
    else if (part === ">" && depth) depth--;
    else if (!depth) kept += part;
  }
  return depth ? name : kept;
}

/** @param {string} name @param {number} room in characters @returns {string} */
export function shortened(name, room) {
  if (name.length > room) name = withoutArguments(name);
  // C++, Rust, Java and Go. A name with a space in its scope, such as a script's, starts with what matters.
  const scope = /^(?:\(anonymous namespace\)::|[\w$/-]+(?:<\u2026>)?(?:::|\.(?=[\w$(<])(?!so\b|\d|cold|isra|part|constprop)))(?=[^+]+$|operator)/;
  while (name.length > room && scope.test(name)) name = name.replace(scope, "");
  return name.length > room ? `${name.slice(0, room - 1)}\u2026` : name;
}
