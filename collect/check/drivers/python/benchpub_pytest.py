"""Lists pytest-benchmark's tests, or runs some of them briefly with a given number of iterations.

Usage: benchpub_pytest.py list|run REQUEST OUT PYTEST_ARGUMENT...
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Generator
from importlib.util import find_spec
from typing import Any

import pytest
from benchpub_turns import pacer_for

# A round's figure is the median of this many samples. They are short, so that most escape a neighbour's burst.
SAMPLES = 200


class Driver:
    def __init__(self, listing: bool, request: dict[str, Any], out: str) -> None:
        self.listing = listing
        self.seconds: float = request["seconds"]
        self.counts: dict[str, int] = request["counts"]
        self.out = out
        self.pacer = pacer_for(request)
        self.outcomes: dict[str, dict[str, Any]] = {}

    def write(self, line: str) -> None:
        with open(self.out, "a", encoding="utf-8") as out:
            out.write(line + "\n")

    @pytest.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
    def pytest_configure(self, config: Any) -> None:
        # Projects often turn benchmarks off in their settings, or have them saved and compared.
        for name in ("skip", "disable", "autosave", "save", "json", "compare", "compare_fail", "histogram", "cprofile"):
            setattr(config.option, "benchmark_" + name, None)
        if not self.listing:
            wanted = {os.path.normpath(os.path.join(config.rootpath, name.split("::")[0])) for name in self.counts}
            config.args[:] = [file for file in config.args if os.path.abspath(file) in wanted] or config.args

    @pytest.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
    def pytest_benchmark_generate_machine_info(self) -> dict[str, str]:
        return {}  # Describing the CPU takes a second.

    @pytest.hookimpl(trylast=True)  # type: ignore[untyped-decorator]
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if not self.listing:
            items[:] = [item for item in items if item.nodeid in self.counts]
            return
        for item in items:
            if "benchmark" in getattr(item, "fixturenames", ()):
                self.write(item.nodeid)
        items.clear()

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator]
    def pytest_runtest_call(self, item: Any) -> Generator[None, None, None]:
        fixture = item.funcargs["benchmark"]
        self.limit(fixture, self.counts[item.nodeid])
        self.pacer.attach(fixture)
        self.pacer.begin(min(self.counts[item.nodeid], SAMPLES))
        yield
        self.pacer.end(item.nodeid)
        if fixture.stats and fixture.stats.stats.data:
            self.outcomes[item.nodeid] = {"values": [fixture.stats.stats.median]}
        item.config._benchmarksession.benchmarks.clear()

    def limit(self, fixture: Any, count: int) -> None:
        """Overrides the time limits of the command line and of markers. pytest-benchmark has no option for a count."""
        if not hasattr(fixture, "_calibrate_timer"):
            raise pytest.UsageError("this version of pytest-benchmark cannot be given a number of iterations")
        fixture._warmup = False
        if count == 0:
            fixture._min_rounds, fixture._min_time, fixture._max_time = 1, self.seconds / SAMPLES, self.seconds
            return
        samples = min(count, SAMPLES)
        loops = range(count // samples)

        def warm_up(runner: Callable[[range], float]) -> tuple[float, int, range]:
            for _ in range(samples // 10):
                runner(loops)
            return 1.0, len(loops), loops

        fixture._calibrate_timer, fixture._min_rounds, fixture._max_time = warm_up, samples, 0.0

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            self.outcomes[report.nodeid] = {
                "status": "failed",
                "reason": str(getattr(crash, "message", report.longrepr)),
            }
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail"
            self.outcomes[report.nodeid] = {"status": "skipped", "reason": reason}
        if report.when == "teardown":
            outcome = self.outcomes.pop(report.nodeid, {"status": "skipped", "reason": "it timed nothing"})
            record = {"case": report.nodeid, "metric": "time", "unit": "s", "better": "lower", "values": []}
            self.write(json.dumps(record | outcome))


def main() -> int:
    mode, request, out, *arguments = sys.argv[1:]
    # As under python -m pytest, the project's folder leads the search path, in place of this script's.
    sys.path[0] = os.getcwd()
    options = ["-q", "-m", "", "--maxfail=0"]
    for plugin, off in (("xdist", "-n0"), ("pytest_cov", "--no-cov"), ("pytest_randomly", "-pno:randomly")):
        if find_spec(plugin):
            options.append(off)
    with open(request, encoding="utf-8") as file:
        driver = Driver(mode == "list", json.load(file), out)
    open(out, "w").close()
    driver.pacer.wait()  # The sides load pytest at the same time, but never the project.
    code = pytest.main(options + arguments, plugins=[driver])
    return 0 if code == pytest.ExitCode.NO_TESTS_COLLECTED else int(code)


if __name__ == "__main__":
    sys.exit(main())
