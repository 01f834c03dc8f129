// What a vitest worker does for benchpub, in any version of vitest.
import { appendFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { warmHeap } from "./heap.mjs";

export const settings = JSON.parse(String(process.env.BENCHPUB_VITEST));
export const { reportLoaded } = createRequire(settings.loaded)(settings.loaded);

if (!settings.listing) warmHeap();

// tinybench keeps and sorts the time of every call, which for more calls takes longer than making them.
const mostCalls = 50_000;

/** @type {Map<string, number>} */
const uses = new Map();

/**
 * Names a benchmark as an import of vitest's own report does.
 * @param {any} task a benchmark, or the test that runs it
 * @param {string} title the benchmark's own title
 */
export function nameOf(task, title) {
  const titles = title === task.name ? [title] : [task.name, title];
  for (let suite = task.suite; suite && !suite.filepath; suite = suite.suite) titles.unshift(suite.name);
  const name = [basename(task.file.filepath), ...titles].filter(Boolean).join(" > ").replace(/\s*\n\s*/g, " ");
  const key = task.file.filepath + name;
  const use = (uses.get(key) ?? 0) + 1;
  uses.set(key, use);
  return use > 1 ? `${name} #${use}` : name;
}

/**
 * Returns tinybench's options for a number of calls, or with zero for the round's time.
 * @param {number} count
 */
export function limits(count) {
  if (count === 0) {
    return { time: settings.seconds * 1000, iterations: 1, warmupTime: settings.seconds * 500, warmupIterations: 1, throws: false };
  }
  const iterations = Math.min(count, mostCalls);
  // The most calls of a tiny function are over before the compiler has optimised it.
  const warmupTime = count > mostCalls ? settings.seconds * 500 : 0;
  return { time: 0, iterations, warmupTime, warmupIterations: Math.ceil(iterations / 2), throws: false };
}

/**
 * Notes a benchmark's figure: the mean of the middle half of its calls. Like the median it ignores stalls, but it does
 * not move in steps of the clock.
 * @param {any} task
 * @param {string} name
 * @param {{samples?: number[], error?: any}} result the samples are sorted, and in milliseconds
 */
export function report(task, name, { samples = [], error }) {
  const quarter = Math.floor(samples.length / 4);
  const middle = samples.slice(quarter, samples.length - quarter);
  const seconds = middle.reduce((sum, sample) => sum + sample, 0) / middle.length / 1000;
  const line = { name, file: task.file.filepath, test: task.id, seconds, error: error && String(error.message || error) };
  appendFileSync(settings.results, JSON.stringify(line) + "\n");
}
