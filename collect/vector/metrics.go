package vector

import (
	"benchpub/collect/measure"
	"benchpub/collect/vector/best"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The suite's metrics. They are never changed; Go just has no constant structs.
var (
	recall       = measure.Metric{Name: best.Recall, Unit: units.Ratio, Better: schemas.Higher}
	qps          = measure.Metric{Name: best.QPS, Unit: "queries/s", Better: schemas.Higher}
	shortResults = measure.Metric{Name: "short_results", Unit: units.Ratio, Better: schemas.Lower, Context: true}
	chosenWidth  = measure.Metric{Name: best.Width, Unit: "count", Better: schemas.Neither, Context: true}
	exactScanQPS = measure.Metric{Name: "exact_scan_qps", Unit: qps.Unit, Better: schemas.Neither, Context: true}

	buildTime  = measure.Metric{Name: "build_time", Unit: units.Seconds, Better: schemas.Lower}
	ingestTime = measure.Metric{Name: "ingest_time", Unit: units.Seconds, Better: schemas.Lower, Context: true}
	indexTime  = measure.Metric{Name: "index_time", Unit: units.Seconds, Better: schemas.Lower, Context: true}
	ingestRate = measure.Metric{Name: "ingest_rate", Unit: "rows/s", Better: schemas.Higher, Context: true}
	buildCPU   = measure.Metric{Name: "build_cpu", Unit: units.Seconds, Better: schemas.Lower, Context: true}
	peakMemory = measure.Metric{Name: "peak_memory", Unit: units.Bytes, Better: schemas.Lower, Basis: "resident"}
	indexSize  = measure.Metric{Name: "index_size", Unit: units.Bytes, Better: schemas.Lower, Basis: "files"}
	tableSize  = measure.Metric{Name: "table_size", Unit: units.Bytes, Better: schemas.Lower, Basis: "files", Context: true}
	memory     = measure.Metric{Name: "memory", Unit: units.Bytes, Better: schemas.Lower, Basis: "resident", Context: true}

	deleteRate = measure.Metric{Name: "delete_rate", Unit: "rows/s", Better: schemas.Higher, Context: true}
	insertRate = measure.Metric{Name: "insert_rate", Unit: "rows/s", Better: schemas.Higher, Context: true}
	readerQPS  = measure.Metric{Name: "reader_qps", Unit: qps.Unit, Better: schemas.Higher, Context: true}
	readerP99  = measure.Metric{Name: "reader_p99", Unit: units.Seconds, Better: schemas.Lower, Context: true}

	// These are derived from steps that were measured at different times, so they never gate.
	efficiency     = measure.Metric{Name: "efficiency", Unit: units.Ratio, Better: schemas.Higher, Context: true}
	recallDrift    = measure.Metric{Name: "drift_in_recall", Unit: units.Ratio, Better: schemas.Higher, Context: true}
	throughputKept = measure.Metric{Name: "throughput_kept", Unit: units.Ratio, Better: schemas.Higher, Context: true}
)
