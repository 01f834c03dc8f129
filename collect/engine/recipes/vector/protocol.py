"""The runner's side of benchpub's vector protocol, for any Python library."""

import base64
import inspect
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

Message = dict[str, Any]
Array = Any


class Store(Protocol):
    """A library's index. It raises NotImplementedError for what it cannot do."""

    def hello(self) -> Message: ...
    def create(self, index: Message) -> None: ...
    def insert(self, columns: dict[str, Array], vectors: Array) -> None: ...
    def index(self) -> None: ...
    def delete(self, ids: list[int]) -> None: ...
    def count(self) -> int: ...
    def size(self, part: str) -> int: ...
    def prepare(self, search: Message) -> None: ...
    def search(self, vector: Array) -> list[int]: ...
    def uses_index(self, vector: Array) -> bool: ...


def floats(text: str) -> Array:
    return np.frombuffer(base64.b64decode(text), dtype="<f4")


def answer(store: Store, request: Message) -> Message:
    match request["op"]:
        case "search":
            vector = floats(request["vector"])
            start = time.perf_counter()
            ids = store.search(vector)
            return {"ids": ids, "seconds": time.perf_counter() - start}
        case "explain":
            return {"uses_index": store.uses_index(floats(request["vector"]))}
        case "hello":
            return store.hello()
        case "count":
            return {"rows": store.count()}
        case "size":
            return {"bytes": store.size(request["of"])}
        case "create":
            store.create(request)
        case "insert":
            names = {"id": "ids", "tag": "tag", "region": "region"}
            columns = {name: np.array(request[key], dtype="int32") for name, key in names.items()}
            store.insert(columns, floats(request["vectors"]).reshape(len(request["ids"]), -1))
        case "index":
            store.index()
        case "delete":
            store.delete(request["ids"])
        case "prepare":
            store.prepare(request)
        case unknown:
            raise NotImplementedError(unknown)
    return {}


def configured(make: Callable[..., Store], settings: dict[str, str]) -> Store:
    known = list(inspect.signature(make).parameters)
    if unknown := [name for name in settings if name not in known]:
        raise ValueError(f"there is no setting {unknown[0]}, only {', '.join(known)}, precision and ef_construction")
    return make(**settings)


def serve(make: Callable[..., Store]) -> None:
    """Answer requests until the input ends. The settings become the keyword arguments of make."""
    # Whatever the library prints must not get among the replies.
    replies = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    kinds = {MemoryError: "out_of_memory", NotImplementedError: "unsupported"}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            if request["op"] == "hello":
                store = configured(make, request["settings"])
            reply = answer(store, request)
        except Exception as error:  # noqa: BLE001 - benchpub records it
            kind = next((name for known, name in kinds.items() if isinstance(error, known)), "")
            reply = {"error": str(error) or type(error).__name__, "kind": kind}
        replies.write(json.dumps(reply) + "\n")
        replies.flush()
