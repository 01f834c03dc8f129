"""Takes turns with the other side's process, or notes what tells benchpub whether a benchmark can.

Every file is opened at the start, before a test can replace the means to open one.
"""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import Any

# A benchmark's samples in one round are spread over about this many turns.
TURNS = 20


class Pacer:
    """Is told of each sample. This one does nothing."""

    def wait(self, thread: int = 0) -> None:
        """Lets the other side run. A thread is named if samples follow."""

    def begin(self, samples: int) -> None:
        """Starts a benchmark."""

    def sample(self, calls: int) -> None:
        """Precedes a sample."""

    def end(self, name: str) -> None:
        """Ends a benchmark."""

    def attach(self, fixture: Any) -> None:
        make_runner = fixture._make_runner

        def make_paced_runner(*arguments: Any) -> Callable[[range | None], Any]:
            runner = make_runner(*arguments)

            def paced(loops: range | None) -> Any:
                self.sample(len(loops) if loops else 1)
                return runner(loops)

            return paced

        fixture._make_runner = make_paced_runner


class Turns(Pacer):
    def __init__(self, folder: str) -> None:
        self.ask = FileIO(os.path.join(folder, "ask"), "w")
        self.grant = FileIO(os.path.join(folder, "grant"), "r")

    def wait(self, thread: int = 0) -> None:
        self.ask.write(b"%d\n" % thread)
        self.grant.read(1)

    def begin(self, samples: int) -> None:
        self.taken, self.per_turn = 0, max(samples // TURNS, 1)

    def sample(self, calls: int) -> None:
        # The first sample may load what the set-up has just written, so no turn comes between them.
        if self.taken > 0 and (self.taken - 1) % self.per_turn == 0:
            self.wait(threading.get_native_id())
        self.taken += 1

    def end(self, name: str) -> None:
        self.wait()


class Activity(Pacer):
    def __init__(self, file: str) -> None:
        self.sources = [FileIO(f"/proc/thread-self/{name}", "r") for name in ("io", "status")]
        self.out = FileIO(file, "w")

    def snapshot(self) -> dict[str, Any]:
        text = b""
        for source in self.sources:
            source.seek(0)
            text += source.read(1 << 14)
        return {"proc": text.decode("latin-1"), "clock": time.perf_counter(), "cpu": time.process_time()}

    def begin(self, samples: int) -> None:
        self.taken, self.calls = 0, 0

    def sample(self, calls: int) -> None:
        self.taken += 1
        if self.taken == 2:  # The first sample may import modules.
            self.before = self.snapshot()
        if self.taken >= 2:
            self.calls += calls

    def end(self, name: str) -> None:
        if self.calls > 0:
            activity = {"name": name, "calls": self.calls, "before": self.before, "after": self.snapshot()}
            self.out.write(json.dumps(activity).encode() + b"\n")


def pacer_for(request: dict[str, Any]) -> Pacer:
    if request["turns"]:
        return Turns(request["turns"])
    if request["activity"]:
        with suppress(OSError):  # Only Linux has these counters.
            return Activity(request["activity"])
    return Pacer()
