"""faiss's HNSW index, over whole vectors or their halves."""

import os

import faiss
import numpy as np
from protocol import Array, Message, serve


class Faiss:
    def __init__(self, threads: str = "1") -> None:
        self.threads = int(threads)

    def hello(self) -> Message:
        return {
            "version": faiss.__version__,
            "settings": {"threads": str(self.threads), "simd": faiss.get_compile_options().strip()},
            # A filter only keeps rows out of the answer, so a narrow search can come up short.
            "scan_modes": ["off"],
            "features": ["ef_construction", "half"],
        }

    def create(self, index: Message) -> None:
        self.metric = index["metric"]
        metric = faiss.METRIC_L2 if self.metric == "euclidean" else faiss.METRIC_INNER_PRODUCT
        storage = "SQfp16" if index["half"] else "Flat"
        self.graph = faiss.index_factory(index["dimensions"], f"HNSW{index['m']},{storage}", metric)
        self.graph.hnsw.efConstruction = index["ef_construction"]
        self.batches: list[dict[str, Array]] = []

    def insert(self, columns: dict[str, Array], vectors: Array) -> None:
        if self.metric == "angular":  # which is the inner product of unit vectors
            vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        faiss.omp_set_num_threads(self.threads)
        self.graph.add(vectors)
        self.batches.append(columns)

    def index(self) -> None:
        raise NotImplementedError("faiss extends its graph with every row")

    def delete(self, ids: list[int]) -> None:
        raise NotImplementedError("faiss cannot delete from an HNSW index")

    def count(self) -> int:
        return int(self.graph.ntotal)

    def size(self, part: str) -> int:
        if part != "index":
            raise NotImplementedError("faiss keeps no table beside its index")
        # Serialising in memory would show in the memory that is being measured.
        faiss.write_index(self.graph, "index.faiss")
        size = os.path.getsize("index.faiss")
        os.remove("index.faiss")
        return size

    def column(self, name: str) -> Array:
        return np.concatenate([batch[name] for batch in self.batches])

    def prepare(self, search: Message) -> None:
        if search["metric"] != self.metric:
            raise NotImplementedError("faiss searches only by the distance of its index")
        # One query is one thread's work, and idle threads would spin beside it.
        faiss.omp_set_num_threads(1)
        self.k, self.ids = search["k"], self.column("id")
        self.options = faiss.SearchParametersHNSW(efSearch=search["width"])
        if keep := search.get("filter"):
            # faiss holds only pointers to these two.
            self.bits = np.packbits(self.column(keep["column"]) < keep["below"], bitorder="little")
            self.selector = faiss.IDSelectorBitmap(self.bits)
            self.options.sel = self.selector

    def search(self, vector: Array) -> list[int]:
        places = self.graph.search(vector[None], self.k, params=self.options)[1][0]
        found: list[int] = self.ids[places[places >= 0]].tolist()
        return found

    def uses_index(self, vector: Array) -> bool:
        return True  # It has no planner.


serve(Faiss)
