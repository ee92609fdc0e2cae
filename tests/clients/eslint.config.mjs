import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["resources/web/**"], languageOptions: { globals: globals.node } },
  { files: ["resources/web/*.mjs", "tests/clients/phone.mjs", "tests/clients/approver.test.mjs"], languageOptions: { globals: globals.browser } },
];
