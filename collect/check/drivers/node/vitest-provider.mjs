// The benchmark provider for vitest 5 and later, where tests run benchmarks and expect their results.
import { profiled } from "./profile.mjs";
import { limits, nameOf, report, reportLoaded, settings } from "./vitest-worker.mjs";

const { Bench } = await import(/* @vite-ignore */ settings.tinybench);

export default {
  /** @param {{test: any, options: object, registrations: {name: string, fn: Function, fnOpts: object}[]}} group */
  async run({ test, options, registrations }) {
    const results = [];
    for (const { name: title, fn, fnOpts } of registrations) {
      const name = nameOf(test, title);
      const bench = new Bench({ ...options, ...limits(settings.counts[name] ?? 1), retainSamples: true });
      await profiled(() => bench.add(title, fn, fnOpts).run(), name in settings.counts);
      const { result } = bench.tasks[0];
      if (settings.listing || name in settings.counts) report(test, name, { samples: result.latency?.samples, error: result.error });
      if (result.error) throw result.error;
      results.push({ ...result, name: title, latency: { ...result.latency, samples: undefined } });
    }
    test.context.onTestFinished(reportLoaded);
    return results.map((result) => ({ ...result, throughput: { ...result.throughput, samples: undefined } }));
  },
};
