"""A pytest plugin that samples the stack while a test runs, and writes the samples to $BENCHPUB_PROFILE.

A timer's signal takes the samples, so it needs no other package and no right to trace a process. The timer runs on the
wall clock: waiting, and time in compiled code, count for the Python function that made the call.
"""

from __future__ import annotations

import json
import os
import signal
import time
from collections import defaultdict
from collections.abc import Generator
from types import CodeType, FrameType
from typing import Any

import pytest

INTERVAL = 0.001

Stack = tuple[tuple[CodeType, str, int], ...]


class Sampler:
    def __init__(self) -> None:
        self.samples: defaultdict[Stack, float] = defaultdict(float)
        self.due = 0.0

    def arm(self) -> None:
        self.due = time.perf_counter() + INTERVAL
        signal.setitimer(signal.ITIMER_REAL, INTERVAL)

    def sample(self, _signal: int, frame: FrameType | None) -> None:
        # Python handles a signal only between instructions, so one long call to compiled code stands for many samples.
        weight = 1 + max(time.perf_counter() - self.due, 0) / INTERVAL
        # It also looks for signals as it enters a function, which has then used no time.
        if frame and frame.f_lasti <= 0:
            frame = frame.f_back
        stack = []
        while frame:
            stack.append(
                (frame.f_code, frame.f_globals.get("__name__", ""), frame.f_lineno or frame.f_code.co_firstlineno)
            )
            frame = frame.f_back
        self.samples[tuple(stack)] += weight
        self.arm()

    def write(self, path: str) -> None:
        samples = [
            {"frames": [describe(*frame) for frame in reversed(stack)], "value": value}
            for stack, value in self.samples.items()
        ]
        with open(path, "w", encoding="utf-8") as out:
            json.dump(samples, out)


def describe(code: CodeType, module: str, line: int) -> dict[str, Any]:
    name = getattr(code, "co_qualname", code.co_name).replace(".<locals>", "")
    return {"function": f"{module}.{name}" if module else name, "file": code.co_filename, "line": line}


@pytest.hookimpl(hookwrapper=True, trylast=True)  # type: ignore[untyped-decorator]
def pytest_runtest_call() -> Generator[None, None, None]:
    sampler = Sampler()
    signal.signal(signal.SIGALRM, sampler.sample)
    sampler.arm()
    yield
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    signal.setitimer(signal.ITIMER_REAL, 0)
    sampler.write(os.environ["BENCHPUB_PROFILE"])
