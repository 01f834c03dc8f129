// Samples the stack with V8's profiler while a benchmark runs, and writes the samples to $BENCHPUB_PROFILE.
import { writeFileSync } from "node:fs";
import { Session } from "node:inspector";
import { SourceMap } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";

/** @typedef {{function: string, file: string, line: number}} Frame */
/** @typedef {import("node:inspector").Profiler.ProfileNode} ProfileNode */
/** @typedef {{source: string, map?: SourceMap}} Script */

const microsecondsApart = 500;
const harness = /[/\\]node_modules[/\\](tinybench|vitest|@vitest)[/\\]|[/\\]drivers[/\\]node[/\\]/;

// V8 counts some of an inlined function's time for its caller, so only those that it calls small are inlined, which keeps
// accessors free. Node 20 does the same to a function that was optimised in the middle of a loop; Node 26 does not.
if (process.env.BENCHPUB_PROFILE) {
  setFlagsFromString("--max-inlined-bytecode-size=27");
  if (parseInt(process.versions.node) < 26) setFlagsFromString("--no-use-osr");
}

/**
 * A session in this thread answers at once.
 * @param {Session} session
 * @param {string} method
 * @param {object} [params]
 * @returns {any}
 */
function ask(session, method, params = {}) {
  let answer;
  session.post(method, params, (_, result) => (answer = result));
  return answer;
}

/** @param {string} url */
const pathOf = (url) => (url.startsWith("file:") ? fileURLToPath(url) : url);

/**
 * vitest rewrites each script. Before version 5 it appends a map to the original lines, and since then keeps that apart.
 * @param {string} source
 * @param {string} file
 */
function sourceMapOf(source, file) {
  const encoded = [...source.matchAll(/^\/\/# sourceMappingURL=data:application\/json[^,]*base64,(\S+)/gm)].at(-1)?.[1];
  const modules = Reflect.get(globalThis, "__vitest_worker__")?.evaluatedModules;
  const payload = encoded ? JSON.parse(Buffer.from(encoded, "base64").toString()) : modules?.getModuleSourceMapById?.(file)?.map;
  return payload && new SourceMap(payload);
}

/**
 * Returns a reader of scripts as V8 ran them.
 * @param {Session} session
 */
function scriptReader(session) {
  /** @type {Map<string, Script>} */
  const scripts = new Map();
  ask(session, "Debugger.enable");
  return (/** @type {string} */ scriptId, /** @type {string} */ url) => {
    if (!scripts.has(scriptId)) {
      const source = ask(session, "Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
      scripts.set(scriptId, { source, map: sourceMapOf(source, pathOf(url)) });
    }
    return /** @type {Script} */ (scripts.get(scriptId));
  };
}

/**
 * @param {ProfileNode["callFrame"]} call
 * @param {(scriptId: string, url: string) => Script} scriptOf
 * @returns {Frame}
 */
function describe({ functionName, url, scriptId, lineNumber, columnNumber }, scriptOf) {
  // V8 names a regular expression by its pattern, and a function by any key that it is stored under. Both may be data.
  if (!url) return { function: functionName.startsWith("RegExp:") ? "(regular expression)" : functionName, file: "", line: 0 };
  const { source, map } = scriptOf(scriptId, url);
  let [file, line] = [pathOf(url), lineNumber + 1];
  const entry = map?.findEntry(lineNumber, columnNumber);
  if (entry && "originalLine" in entry && entry.originalSource) {
    [file, line] = [resolve(dirname(file), pathOf(entry.originalSource)), entry.originalLine + 1];
  }
  const isInSource = functionName && functionName.split(/[. ]/).every((word) => source.includes(word));
  const name = isInSource ? functionName.replace(/^__vi(te_ssr)?_export_default__$/, "default") : `(anonymous in ${basename(file)})`;
  return { function: name, file, line };
}

/**
 * Lists the stacks of a profile, without the harness and what it does between calls.
 * @param {import("node:inspector").Profiler.Profile} profile
 * @param {(scriptId: string, url: string) => Script} scriptOf
 */
function stacks({ nodes }, scriptOf) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  /** @type {{frames: Frame[], value: number}[]} */
  const samples = [];
  /** @type {{id: number, above: Frame[]}[]} */
  const waiting = (nodes[0].children ?? []).map((id) => ({ id, above: [] }));
  for (let next; (next = waiting.pop()); ) {
    const { callFrame, hitCount = 0, children = [] } = /** @type {ProfileNode} */ (byId.get(next.id));
    const { url, functionName } = callFrame;
    const isBuiltIn = !url || url.startsWith("node:");
    const isCounted = next.above.length > 0 || !isBuiltIn || functionName === "(garbage collector)";
    const frames = isCounted && !harness.test(url) ? [...next.above, describe(callFrame, scriptOf)] : [];
    if (functionName === "(idle)") frames.push({ function: "(waiting)", file: "", line: 0 });
    if (hitCount > 0) samples.push({ frames, value: hitCount });
    for (const id of children) waiting.push({ id, above: frames });
  }
  return samples;
}

/**
 * Runs a benchmark, and profiles it if that was asked for.
 * @param {() => Promise<unknown>} run
 * @param {boolean} isWanted
 */
export async function profiled(run, isWanted = true) {
  const file = process.env.BENCHPUB_PROFILE;
  if (!file || !isWanted) return run();
  const session = new Session();
  session.connect();
  ask(session, "Profiler.enable");
  ask(session, "Profiler.setSamplingInterval", { interval: microsecondsApart });
  ask(session, "Profiler.start");
  await run();
  const { profile } = ask(session, "Profiler.stop");
  writeFileSync(file, JSON.stringify(stacks(profile, scriptReader(session))));
  session.disconnect();
}
