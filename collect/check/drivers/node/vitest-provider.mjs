// The benchmark provider for vitest 5 and later, where tests run benchmarks and expect their results.
import { profiled } from "./profile.mjs";
import { pacerFor } from "./turns.mjs";
import { limits, nameOf, report, reportLoaded, settings } from "./vitest-worker.mjs";

const { Bench } = await import(/* @vite-ignore */ settings.tinybench);

/**
 * Adds a hook ahead of the benchmark's own, for the calls that are timed.
 * @param {any} hooks
 * @param {() => void} [first]
 */
function paced(hooks, first) {
  if (!first) return hooks;
  return {
    ...hooks,
    /** @param {string} mode */
    beforeEach(mode) {
      if (mode !== "warmup") first();
      return hooks?.beforeEach?.call(this, mode);
    },
  };
}

export default {
  /** @param {{test: any, options: object, registrations: {name: string, fn: Function, fnOpts: object}[]}} group */
  async run({ test, options, registrations }) {
    const results = [];
    for (const { name: title, fn, fnOpts } of registrations) {
      const name = nameOf(test, title);
      const limit = limits(settings.counts[name] ?? 1);
      const bench = new Bench({ ...options, ...limit, retainSamples: true });
      const pacer = pacerFor(settings, name, limit.iterations);
      await profiled(() => bench.add(title, fn, paced(fnOpts, pacer.beforeEach)).run(), name in settings.counts);
      pacer.end();
      const { result } = bench.tasks[0];
      if (settings.listing || name in settings.counts) report(test, name, { samples: result.latency?.samples, error: result.error });
      if (result.error) throw result.error;
      results.push({ ...result, name: title, latency: { ...result.latency, samples: undefined } });
    }
    test.context.onTestFinished(reportLoaded);
    return results.map((result) => ({ ...result, throughput: { ...result.throughput, samples: undefined } }));
  },
};
