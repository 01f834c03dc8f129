//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

// importFormat makes files of any size. In item, %[1]d is a number that changes
// every so many items, and %[2]f a measurement.
type importFormat struct {
	name, head, item, separator, tail string
	rounds                            int
}

func importFormats() []importFormat {
	const clock = `{"n":480,"removed":20,"min":0.06,"mean":%[2]f,"median":%[2]f,"p90":0.12,"p95":0.13,"p99":0.15,"max":0.17,"stddev":0.01}`
	return []importFormat{
		{name: "go", head: "goos: linux\npkg: example.com/a\n", item: "BenchmarkCase%[1]d-8 \t 1000 \t %[2]f ns/op \t 64 B/op \t 1 allocs/op\n", tail: "PASS\n", rounds: 10},
		{name: "go-json", item: `{"Time":"2027-01-02T10:00:00Z","Action":"output","Package":"example.com/a","Output":"BenchmarkCase%[1]d-8 \t 1000 \t %[2]f ns/op\n"}` + "\n", tail: `{"Action":"output","Package":"example.com/a","Output":"PASS\n"}` + "\n", rounds: 10},
		{name: "jsonl", item: `{"case":"case%[1]d","metric":"time","unit":"ms","better":"lower","values":[` + figures(10) + "]}\n"},
		{name: "csv", head: "case,threads,time (ms),peak memory (MB)\n", item: "case%[1]d,4,%[2]f,%[2]f\n", rounds: 100},
		{name: "cargo", item: "test case%[1]d ... bench:   %[2]f ns/iter (+/- 12.50)\n", rounds: 10},
		{name: "google-benchmark", head: `{"context":{},"benchmarks":[`, item: `{"name":"BM_case%[1]d","run_name":"BM_case%[1]d","run_type":"iteration","repetitions":10,"threads":1,"iterations":1000,"real_time":%[2]f,"cpu_time":%[2]f,"time_unit":"ns"}`, separator: ",\n", tail: "]}", rounds: 10},
		{name: "google-benchmark-csv", head: "name,iterations,real_time,cpu_time,time_unit\n", item: "\"BM_case%[1]d\",1000,%[2]f,%[2]f,ns\n", rounds: 10},
		{name: "pytest", head: `{"machine_info":{},"benchmarks":[`, item: `{"fullname":"t.py::test_%[1]d","stats":{"min":1,"mean":%[2]f,"median":%[2]f,"rounds":200,"data":[` + figures(200) + "]}}", separator: ",\n", tail: "]}"},
		{name: "jmh", head: "[", item: `{"jmhVersion":"1.37","benchmark":"a.B.case%[1]d","mode":"avgt","threads":1,"params":{"size":"10"},"primaryMetric":{"score":%[2]f,"scoreUnit":"ns/op","rawData":[[` + figures(20) + "],[" + figures(20) + "]]}}", separator: ",\n", tail: "]"},
		{name: "hyperfine", head: `{"results":[`, item: `{"command":"run %[1]d","mean":%[2]f,"user":0.1,"system":0.1,"times":[` + figures(100) + "]}", separator: ",\n", tail: "]}"},
		{name: "hyperfine-csv", head: "command,mean,stddev,median,user,system,min,max\n", item: "run %[1]d," + figures(7) + "\n"},
		{name: "benchmarkdotnet", head: `{"HostEnvironmentInfo":{},"Benchmarks":[`, item: `{"FullName":"Ns.B.Case%[1]d","Statistics":{"OriginalValues":[` + figures(50) + `]},"Memory":{"BytesAllocatedPerOperation":24}}`, separator: ",\n", tail: "]}"},
		{name: "k6", head: `{"root_group":{},"metrics":{`, item: `"http_req_duration{name:step%[1]d}":{"type":"trend","contains":"time","values":{"avg":%[2]f,"med":%[2]f,"p(95)":%[2]f}}`, separator: ",\n", tail: "}}"},
		{name: "clickbench", head: `{"system":"Alpha","result":[`, item: "[%[2]f," + figures(20) + ",%[1]d]", separator: ",\n", tail: "]}"},
		{name: "gab", head: "[", item: `{"name":"case %[1]d","unit":"ms","value":%[2]f,"range":"± 3","extra":"of 100 runs"}`, separator: ",\n", tail: "]"},
		{name: "gab-history", head: `window.BENCHMARK_DATA = {"entries":{"Go":[`, item: `{"commit":{"id":"%[1]x"},"date":1%012[1]d,"tool":"go","benches":[` + strings.Repeat(`{"name":"BenchmarkA","value":%[2]f,"unit":"ns/op","extra":"100 times\n4 procs"},`, 20) + `{"name":"BenchmarkB","value":1,"unit":"ns/op"}]}`, separator: ",\n", tail: "]}}"},
		{name: "nyrkio", head: "[", item: `{"timestamp":1%09[1]d,"metrics":[` + strings.Repeat(`{"name":"load","unit":"tx/s","value":%[2]f},`, 20) + `{"name":"b","unit":"s","value":1}]}`, separator: ",\n", tail: "]"},
		{name: "falkordb-report", head: `{"meta":{},"operations":{`, item: `"op%[1]d":{"levels":[{"concurrency":1,"cached":{"throughput_ops_per_sec":%[2]f,"metrics":{"server_ms":` + clock + `,"total_ms":` + clock + `,"non_internal_ms":` + clock + `}}}]}`, separator: ",\n", tail: "}}"},
		{name: "falkordb-summary", head: `{"runs":[`, item: `{"vendor":"falkordb","read-write-ratio":0.0,"clients":20,"platform":"arm","target-messages-per-second":%[1]d,"edges":10000,"relationships":121716,"result":{"deadline-offset":"0ms","actual-messages-per-second":%[2]f,"latency":{"p50":"2ms","p95":"6ms","p99":"11ms"},"ram-usage":"5MB","errors":0,"successful-requests":1000}}`, separator: ",\n", tail: "]}"},
		{name: "trainmarks", head: "[", item: `{"framework":"alpha","scale":"medium","operation":"query_q%[1]d","seconds":%[2]f}`, separator: ",\n", tail: "]"},
		{name: "vector-bench", item: `{"run_id":"20270102","engine":"pgvector","phase":"recall_qps","dataset":"tiny","resource_pass":"tuned","m":16,"ef_search":%[1]d,"k":10,"recall_at_k":0.9,"qps":%[2]f}` + "\n"},
		{name: "ann-benchmarks", head: "algorithm,parameters,count,k-nn,epsilon,largeepsilon,rel,qps,dataset\n", item: "graph,Graph(ef=%[1]d),10,0.9," + figures(4) + ",tiny-8-euclidean\n"},
		{name: "gp-bench", head: `{"recall":{"mrr":0.5},"throughput":[`, item: `{"operation":"op%[1]d","ops_per_sec":%[2]f,"total_ops":100,"total_time_ms":25}`, separator: ",\n", tail: "]}"},
		{name: "falkordb-results", item: `falkordb_query_latency_pct_us{pct="50",query="query_%[1]d"} %[2]f` + "\n"},
		{name: "criterion"},
	}
}

// write makes an input of about the given size, and returns its path.
func (f importFormat) write(b *testing.B, size int) string {
	dir := b.TempDir()
	put := func(name, text string) {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	path, input := filepath.Join(dir, "metrics.prom"), dir
	switch f.name {
	case "criterion":
		numbers := strings.Repeat("1234567.0,", 999) + "1"
		for i := range size / (2 * len(numbers)) {
			put(fmt.Sprintf("case%d/new/benchmark.json", i), fmt.Sprintf(`{"full_id":"case%d"}`, i))
			put(fmt.Sprintf("case%d/new/sample.json", i), `{"iters":[`+numbers+`],"times":[`+numbers+`]}`)
		}
		return dir
	case "falkordb-results":
		put("meta.json", `{"vendor":"falkor"}`)
	default:
		path = filepath.Join(dir, "input")
		input = path
	}
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprint(out, f.head)
	for i, written, separator := 0, 0, ""; written < size; i, separator = i+1, f.separator {
		n, _ := fmt.Fprintf(out, separator+f.item, i/max(f.rounds, 1), 100+rand.Float64())
		written += n
	}
	fmt.Fprint(out, f.tail)
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return input
}

// BenchmarkImport has validate read each format, start-up and recognition included.
func BenchmarkImport(b *testing.B) {
	for _, f := range slices.Concat(importFormats(), tableFormats(), harnessFormats(), logFormats()) {
		for _, megabytes := range []int{1, 100} {
			b.Run(fmt.Sprintf("%s/%dMB", f.name, megabytes), func(b *testing.B) {
				input := f.write(b, megabytes*1e6)
				testkit.Binary(b)
				b.SetBytes(int64(megabytes * 1e6))
				for b.Loop() {
					b.ReportMetric(float64(testkit.PeakBytes(b, testkit.Command(b, ".", "validate", input)))/1e6, "peak-MB")
				}
			})
		}
	}
}
