// The runner for vitest 1 to 4, where a benchmark is a task of its own.
import { profiled } from "./profile.mjs";
import { pacerFor } from "./turns.mjs";
import { limits, nameOf, report, reportLoaded, settings } from "./vitest-worker.mjs";

const { NodeBenchmarkRunner } = await import(/* @vite-ignore */ settings.runners);

/**
 * @param {any} task
 * @returns {any[]}
 */
function benchmarks(task) {
  if (task.mode !== "run" && task.mode !== "queued") return [];
  return task.tasks ? task.tasks.flatMap(benchmarks) : task.meta?.benchmark ? [task] : [];
}

export default class extends NodeBenchmarkRunner {
  /** @type {{task: any, name: string}} */
  current = { task: undefined, name: "" };

  /** @param {any} file */
  async runSuite(file) {
    for (const task of benchmarks(file)) {
      const name = nameOf(task, task.name);
      if (settings.listing) {
        report(task, name, {});
      } else if (name in settings.counts) {
        this.current = { task, name };
        await super.runSuite({ ...file, tasks: [task] });
      }
    }
    reportLoaded();
  }

  async importTinybench() {
    const { Bench, Task } = await super.importTinybench();
    const { task, name } = this.current;
    return {
      Bench: class extends Bench {
        /** @param {object} options */
        constructor(options) {
          super({ ...options, ...limits(settings.counts[name]) });
        }
      },
      Task: class extends Task {
        // Without its listeners vitest neither discards the samples nor ends the file at an error.
        addEventListener() {}
        async run() {
          const { beforeEach, end } = pacerFor(settings, name, this.bench.iterations);
          this.opts = { ...this.opts, beforeEach };
          await profiled(() => super.run());
          end();
          report(task, name, this.result);
          return this;
        }
      },
    };
  }
}
