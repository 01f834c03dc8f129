"""Writes the files beside it, with NumPy and pyarrow. All hold the same 30 vectors of 4 numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

rows = np.arange(1, 121, dtype="float32").reshape(30, 4)
lists = rows.tolist()

for name in ("float16", "float32", "float64", "uint8"):
    np.save(f"same-{name}.npy", rows.astype(name))
np.save("same-big-endian.npy", rows.astype(">f4"))
np.save("same-fortran.npy", np.asfortranarray(rows))
np.save("flat.npy", rows.ravel())
np.save("complex.npy", rows.astype("complex64"))


def write(name, columns, **options):
    pq.write_table(pa.table(columns), f"{name}.parquet", store_schema=False, **options)


others = {"id": range(30), "tokens": [[1, 2, 3]] * 30}
write("same-doubles", {**others, "embedding": lists}, row_group_size=16)
floats = pa.array(lists, pa.list_(pa.float32(), 4))
write("same-fixed-zstd", {"emb": floats}, compression="zstd", data_page_version="2.0")
halves = pa.FixedSizeListArray.from_arrays(pa.array(rows.astype("float16").ravel()), 4)
write("same-halves-gzip", {"emb": halves}, compression="gzip", use_dictionary=False)
write("two-columns", {"title": [[1.0]] * 30, "body": lists})
write("null", {"emb": lists[:7] + [None] + lists[8:]})
write("ragged", {"emb": lists[:9] + [[1.0, 2.0]] + lists[10:]})
write("wide", {"x": rows[:, 0], "y": rows[:, 1]})
