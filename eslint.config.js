const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/"] },
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["src/**/*.js"], languageOptions: { sourceType: "module", globals: globals.browser } },
];
