// Takes turns with the other side's process, or notes what tells benchpub whether a benchmark can.
import { appendFileSync, existsSync, openSync, readlinkSync, readSync, writeSync } from "node:fs";
import { basename, join } from "node:path";

/** @typedef {{turns: string, activity: string}} Request */
/** @typedef {{beforeEach?: () => void, end: () => void}} Pacer beforeEach precedes every timed call */

// A benchmark's calls in one round are spread over about this many turns.
const turnCount = 20;
const counters = ["/proc/thread-self/io", "/proc/thread-self/status"];
const buffer = Buffer.alloc(1 << 14);

/** @type {Map<string, number>} */
const descriptors = new Map();

/**
 * @param {string} file
 * @param {string} flags
 */
function descriptor(file, flags) {
  const opened = descriptors.get(file) ?? openSync(file, flags);
  descriptors.set(file, opened);
  return opened;
}

/**
 * Lets the other side run, if there is one.
 * @param {Request} request
 * @param {string} thread is named if timed calls follow
 */
export function wait({ turns }, thread = "0") {
  if (!turns) return;
  writeSync(descriptor(join(turns, "ask"), "w"), thread + "\n");
  readSync(descriptor(join(turns, "grant"), "r"), buffer, 0, 1, null);
}

function snapshot() {
  const texts = counters.map((file) => buffer.toString("latin1", 0, readSync(descriptor(file, "r"), buffer, 0, buffer.length, 0)));
  const { user, system } = process.cpuUsage();
  return { proc: texts.join(""), clock: process.uptime(), cpu: (user + system) / 1e6 };
}

/**
 * @param {Request} request
 * @param {string} name a benchmark
 * @param {number} iterations its calls in this round
 * @returns {Pacer}
 */
export function pacerFor(request, name, iterations) {
  let calls = 0;
  if (request.turns) {
    const perTurn = Math.ceil(iterations / turnCount);
    const thread = basename(readlinkSync("/proc/thread-self"));
    return {
      beforeEach() {
        if (calls++ % perTurn === 0) wait(request, thread);
      },
      end: () => wait(request),
    };
  }
  // Only Linux has these counters.
  if (!request.activity || !counters.every(existsSync)) return { end() {} };
  /** @type {object | undefined} */
  let before;
  return {
    beforeEach() {
      if (calls++ === 0) before = snapshot();
    },
    end() {
      if (before) appendFileSync(request.activity, JSON.stringify({ name, calls, before, after: snapshot() }) + "\n");
    },
  };
}
