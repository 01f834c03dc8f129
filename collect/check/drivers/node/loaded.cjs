// Reports the scripts that a Node process has loaded, so that benchpub can refuse any from another version of the code.
const { appendFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");

function reportLoaded() {
  // The debugger knows every script, whichever loader ran it. It is started only now, since it slows code down.
  const session = new (require("node:inspector").Session)();
  let lines = "";
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    lines += (url.startsWith("file:") ? fileURLToPath(url) : url) + "\n";
  });
  session.post("Debugger.enable");
  session.disconnect();
  appendFileSync(String(process.env.BENCHPUB_LOADED), lines + Object.keys(require.cache).join("\n") + "\n");
}

module.exports = { reportLoaded };
