"""LanceDB on disk, with one partition, which makes its index a single HNSW graph."""

import os
from datetime import timedelta
from typing import Any

import lancedb
import pyarrow as pa
from lancedb.index import BTree, HnswFlat, HnswSq
from protocol import Array, Message, serve

DISTANCES = {"euclidean": "l2", "angular": "cosine", "inner_product": "dot"}
INDEXES = {"flat": HnswFlat, "sq": HnswSq}


class LanceDB:
    def __init__(self, threads: str = "1", index: str = "flat") -> None:
        if index not in INDEXES:
            raise ValueError(f"the setting index is flat, or sq for 8 bits a number, and not {index}")
        # These are read when its pools are first used.
        os.environ.update(LANCE_CPU_THREADS=threads, RAYON_NUM_THREADS=threads)
        self.settings = {"threads": threads, "index": index}
        self.database = lancedb.connect("data")

    def hello(self) -> Message:
        return {
            "version": lancedb.__version__,
            "settings": self.settings,
            "build_modes": ["bulk"],
            "scan_modes": ["strict_order"],
            "features": ["ef_construction", "half", "delete"],
        }

    def create(self, index: Message) -> None:
        self.config = INDEXES[self.settings["index"]](
            DISTANCES[index["metric"]], num_partitions=1, m=index["m"], ef_construction=index["ef_construction"]
        )
        self.number = "float16" if index["half"] else "float32"
        columns = [(name, pa.int32()) for name in ("id", "tag", "region")]
        schema = pa.schema([*columns, ("v", pa.list_(pa.type_for_alias(self.number), index["dimensions"]))])
        self.database.drop_table("items", ignore_missing=True)
        self.table = self.database.create_table("items", schema=schema)

    def insert(self, columns: dict[str, Array], vectors: Array) -> None:
        lists = pa.FixedSizeListArray.from_arrays(vectors.astype(self.number).ravel(), vectors.shape[1])
        self.table.add(pa.table({**columns, "v": lists}))

    def index(self) -> None:
        # Each insert made a file of its own, which LanceDB's manual says to merge.
        self.table.optimize(cleanup_older_than=timedelta(0))
        self.table.create_index("v", config=self.config)
        for column in ("tag", "region"):
            self.table.create_index(column, config=BTree())

    def delete(self, ids: list[int]) -> None:
        self.table.delete(f"id IN ({','.join(map(str, ids))})")

    def count(self) -> int:
        return int(self.table.count_rows())

    def size(self, part: str) -> int:
        graph = sum(int(index.size_bytes) for index in self.table.list_indices() if index.columns == ["v"])
        if part == "index":
            return graph
        files = (os.path.join(folder, name) for folder, _, names in os.walk("data") for name in names)
        return sum(map(os.path.getsize, files)) - graph

    def prepare(self, search: Message) -> None:
        if search["width"] < search["k"]:
            raise NotImplementedError("LanceDB searches at no width below k")
        self.prepared = search

    def query(self, vector: Array) -> Any:
        search = self.prepared
        query = self.table.search(vector, vector_column_name="v").distance_type(DISTANCES[search["metric"]])
        if keep := search.get("filter"):
            query = query.where(f"{keep['column']} < {keep['below']}", prefilter=True)
        return query.ef(search["width"]).select(["id", "_distance"]).limit(search["k"])

    def search(self, vector: Array) -> list[int]:
        found: list[int] = self.query(vector).to_arrow()["id"].to_pylist()
        return found

    def uses_index(self, vector: Array) -> bool:
        return "ANNSubIndex" in self.query(vector).explain_plan()


serve(LanceDB)
