import js from "@eslint/js";

export default [
  { ignores: ["echarts/echarts.min.js", "viewer/wasm_exec.js"] },
  js.configs.recommended,
  // tsc knows which names Node and the browser define.
  { files: ["browser/*.js"], rules: { "no-undef": "off" } },
  {
    // These files share one scope, which tsc sees whole and eslint does not.
    files: ["script/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] },
  },
];
