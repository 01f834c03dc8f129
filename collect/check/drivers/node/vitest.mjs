// Lists vitest's benchmarks, or runs some of them briefly with a given number of iterations.
// Usage: node vitest.mjs list|run REQUEST OUT [--FLAG=VALUE...] FILE...
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { wait } from "./turns.mjs";

/** @typedef {{name: string, file: string, seconds?: number, error?: string}} Result */

const [mode, request, out, ...rest] = process.argv.slice(2);
const flags = rest.filter((word) => word.startsWith("-"));
const sources = rest.filter((word) => !word.startsWith("-"));
const { seconds, counts, turns, activity, rounds, leads } = JSON.parse(readFileSync(request, "utf8"));
const manifest = createRequire(join(process.cwd(), "package.json")).resolve("vitest/package.json");
const major = parseInt(JSON.parse(readFileSync(manifest, "utf8")).version);
const results = out + ".results";

/** @param {string} file a file of vitest's */
const vitestURL = (file) => pathToFileURL(join(dirname(manifest), "dist", file)).href;
/** @param {string} file a file beside this one */
const sibling = (file) => fileURLToPath(new URL(file, import.meta.url));

/** Measures the rounds, and returns what went wrong in the first that fails. */
async function runRounds() {
  // Loading vitest takes longer than a round. The workers, which run the benchmarks, do not use this cache.
  const { enableCompileCache } = /** @type {any} */ (Module); // from Node 22
  enableCompileCache?.(join(dirname(out), "..", "compiled"));
  const library = await import(vitestURL("node.js"));
  // The sides load vitest at the same time, but never the project.
  wait({ turns, activity });
  for (let round = 0; round < rounds; round++) {
    const wasFirst = round > 0 && leads === (round % 2 === 1);
    if (wasFirst) wait({ turns, activity });
    const errors = await run(library);
    if (errors.length > 0 || failedTests.size > 0) return errors;
  }
  return [];
}

/**
 * Runs the benchmarks in new workers, which append to the results, and returns what went wrong outside them.
 * @param {any} library vitest's interface for Node
 */
async function run({ createVitest, parseCLI }) {
  const given = flags.length > 0 ? parseCLI(["vitest", ...flags]).options : {};
  const options = { watch: false, run: true, fileParallelism: false, coverage: { enabled: false }, passWithNoTests: true };
  const quiet = major >= 5 ? { benchmarkOnly: true, reporters: [{}] } : { benchmark: { reporters: [{}] } };
  const vitest = await createVitest("benchmark", { ...given, ...options, ...quiet, onConsoleLog: () => false });
  for (const { config } of vitest.projects) {
    if (major >= 5) {
      config.benchmark.provider = sibling("vitest-provider.mjs");
    } else {
      config.runner = sibling("vitest-runner.mjs");
    }
  }
  const isWanted = (/** @type {string} */ file) => Object.keys(counts).some((name) => name.startsWith(basename(file) + " > "));
  await vitest.start(mode === "list" ? sources : sources.filter(isWanted));
  const errors = [...vitest.state.getUnhandledErrors(), ...vitest.state.getFiles().flatMap(failures)];
  await vitest.close();
  return errors;
}

/**
 * Collects the errors of a file or suite. In vitest 5 benchmarks run within tests, whose failure is theirs.
 * @param {any} task
 * @returns {any[]}
 */
function failures(task) {
  // A test's own comparison of speeds means nothing on so few iterations.
  const errors = (task.result?.errors ?? []).filter((/** @type {Error} */ error) => !/to be .*(faster|slower)/.test(error.message));
  if (task.type !== "test" || errors.length === 0) return [...errors, ...(task.tasks ?? []).flatMap(failures)];
  failedTests.set(task.id, errors[0].message);
  return [];
}

/** @param {Result[]} all */
function records(all) {
  /** @type {Map<string, Result[]>} */
  const byBenchmark = new Map();
  for (const result of all) {
    const key = result.file + result.name;
    byBenchmark.set(key, [...(byBenchmark.get(key) ?? []), result]);
  }
  return [...byBenchmark.values()].map((taken) => {
    const { name, file } = taken[0];
    const error = taken.find((result) => result.error)?.error;
    const values = taken.map((result) => result.seconds);
    const record = { case: name, metric: "time", unit: "s", better: "lower", params: folder(all, name, file) };
    return JSON.stringify(error ? { ...record, values: [], status: "failed", reason: error } : { ...record, values });
  });
}

/**
 * Tells benchmarks of one name apart by their folder, as an import of vitest's own report does.
 * @param {Result[]} all
 * @param {string} name
 * @param {string} file
 */
function folder(all, name, file) {
  const others = all.filter((other) => other.name === name && other.file !== file);
  if (others.length === 0) return {};
  let common = dirname(file);
  while (!others.every((other) => other.file.startsWith(common + "/")) && common !== dirname(common)) common = dirname(common);
  return { folder: dirname(file.slice(common.length + 1)) };
}

/** @type {Map<string, string>} */
const failedTests = new Map();
writeFileSync(results, "");
process.env.BENCHPUB_VITEST = JSON.stringify({
  listing: mode === "list",
  seconds,
  counts,
  turns,
  activity,
  results,
  loaded: sibling("loaded.cjs"),
  runners: vitestURL("runners.js"),
  tinybench: major >= 5 ? pathToFileURL(createRequire(manifest).resolve("tinybench")).href : undefined,
});
const errors = await runRounds();
const all = readFileSync(results, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
for (const result of all) result.error ??= failedTests.get(result.test);
writeFileSync(out, "");
for (const line of mode === "list" ? all.map(({ name }) => name) : records(all)) appendFileSync(out, line + "\n");
for (const error of errors) console.error(error.stack ?? error.message ?? error);
for (const message of failedTests.values()) console.error(message);
process.exit(errors.length > 0 ? 1 : 0);
