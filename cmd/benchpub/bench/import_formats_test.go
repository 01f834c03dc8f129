//go:build bench

package bench

import "strings"

// figures is a list of so many measurements.
func figures(n int) string { return strings.Repeat("%[2]f,", n-1) + "%[2]f" }

// tableFormats are the tools' CSV, Markdown and console tables.
func tableFormats() []importFormat {
	return []importFormat{
		{
			name: "google-benchmark-console", head: "Benchmark           Time             CPU   Iterations\n", rounds: 10,
			item: "BM_case%[1]d     %.1[2]f ns        %.1[2]f ns      5000000\n",
		},
		{
			name: "jmh-csv", head: `"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: size"` + "\n",
			item: `"org.example.Codec.case%[1]d","avgt",1,5,%[2]f,0.600000,"us/op",16` + "\n",
		},
		{
			name: "jmh-console", head: "Benchmark           (size)  Mode  Cnt    Score   Error  Units\n",
			item: "Codec.case%-8[1]d      16  avgt    5  %.3[2]f ± 0.600  us/op\n",
		},
		{
			name: "benchmarkdotnet-markdown", head: "| Method       | Size | Mean       | Error    | StdDev   | Gen0   | Allocated |\n",
			item: "| Case%-8[1]d | 16   | %.3[2]f ns | 0.210 ns | 0.190 ns | 0.0038 |      24 B |\n",
		},
		{
			name: "benchmarkdotnet-csv", head: "Method,Job,Affinity,Jit,Platform,PowerPlanMode,Runtime,Size,Mean,Error,StdDev,Allocated\n",
			item: "Case%[1]d,DefaultJob,1111,RyuJit,X64,8c5e7fda-e8bf-4a96-9a85-a6e23a8c635c,.NET 8.0,16,%.3[2]f ns,0.21 ns,0.19 ns,24 B\n",
		},
		{
			name: "pytest-csv", head: "name,min,max,mean,stddev,median,iqr,outliers,ops,rounds,iterations\n",
			item: "test_io.py::test_%[1]d," + strings.Repeat("%.15[2]e,", 6) + "9;65,%.13[2]f,1034,1\n",
		},
		{
			name: "hyperfine-markdown", head: "| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |\n",
			item: "| `run %[1]d` | %.1[2]f ± 0.9 | %.1[2]f | %.1[2]f | 1.68 ± 0.76 |\n",
		},
		{
			name: "tinybench-table", head: "│ (index) │ Task name │ Latency avg (ns) │ Latency med (ns) │ Throughput avg (ops/s) │ Samples │\n",
			item: "│ %[1]d │ 'case%[1]d' │ '%.2[2]f ± 51.67%%' │ '%.2[2]f ± 4.50' │ '27291 ± 2.34%%' │ 305 │\n", tail: "└─┘\n",
		},
		{name: "benchmarkjs", item: "case%[1]d x %.2[2]f ops/sec ±20.72%% (7 runs sampled)\n"},
		{
			name: "nanobench-csv", head: `"title";"name";"unit";"batch";"elapsed";"error %";"instructions";"branches";"branch misses";"total"` + "\n",
			item: `"benchmark";"case%[1]d";"op";1;%.14[2]e;0.0161871737052501;0;0;0;0.00630229` + "\n",
		},
		{
			name: "nanobench-console", head: "|               ns/op |                op/s |    err% |     total | benchmark\n",
			item: "|              %.2[2]f |        4,287,366.15 |    1.6%% |      0.01 | `case%[1]d`\n",
		},
		{
			name: "locust-csv", head: "Type,Name,Request Count,Failure Count,Median Response Time,Average Response Time,Min Response Time," +
				"Max Response Time,Average Content Size,Requests/s,Failures/s,50%,66%,75%,80%,90%,95%,98%,99%,99.9%,99.99%,100%\n",
			item: "GET,/item/%[1]d,38,0,24,%.14[2]f,%.14[2]f,%.14[2]f,2.0,18.66743311766358,0.0,24,25,26,27,28,37,40,40,40,40,40\n",
		},
		{
			name: "jmeter", head: "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes,Latency\n", rounds: 1000,
			item: "1799089283749,%.0[2]f,Step %[1]d,200,OK,Users 1-1,true,113,24\n",
		},
		{
			name: "hey-csv", head: "response-time,DNS+dialup,DNS,Request-write,Response-delay,Response-read,status-code,offset\n", rounds: 1000,
			item: "%.4[2]f,0.0001,0.0000,0.0001,0.0209,0.0002,200,%[1]d.0080\n",
		},
	}
}

// harnessFormats are the JSON and XML of harnesses beyond those of importFormats.
func harnessFormats() []importFormat {
	const run = `{"time_wall_clock":{"value":%[2]f,"unit":"second"},"time_user":{"value":%[2]f,"unit":"second"},"exit_code":0}`
	const latency = `{"max":%[2]f,"mean":%[2]f,"min":%[2]f,"moe":0.002,"p50":%[2]f,"p75":%[2]f,"p99":%[2]f,"samplesCount":305,"sd":0.34}`
	all := []importFormat{
		{
			name: "hyperfine-2", head: `{"schema_version":2,"results":[`, tail: "]}",
			item: `{"command":"run %[1]d","measurements":[` + strings.Repeat(run+",", 9) + run + "]}",
		},
		{
			name: "vitest", head: `{"files":[{"filepath":"a.bench.js","groups":[`, tail: "]}]}",
			item: `{"fullName":"a.bench.js > group %[1]d","benchmarks":[{"name":"sort","hz":%[2]f,"period":%[2]f,"min":%[2]f,"max":%[2]f,` +
				`"mean":%[2]f,"sd":0.1,"p75":%[2]f,"p99":%[2]f,"p995":%[2]f,"p999":%[2]f,"sampleCount":500,"median":%[2]f}]}`,
		},
		{
			name: "tinybench", head: "[", tail: "]",
			item: `{"name":"case%[1]d","result":{"state":"completed","latency":` + latency + `,"period":%[2]f,"runtime":"node"}}`,
		},
		{
			name: "mitata", head: `{"layout":[{"name":null,"types":[]}],"benchmarks":[`, tail: "]}",
			item: `{"kind":"static","alias":"case%[1]d","group":0,"runs":[{"name":"case%[1]d","args":{},"stats":{"kind":"fn",` +
				`"samples":[` + figures(12) + `],"min":%[2]f,"max":%[2]f,"p50":%[2]f,"p99":%[2]f,"avg":%[2]f,"ticks":36864}}]}`,
		},
		{
			name: "deno", head: `{"version":1,"runtime":"Deno/2.9.6","cpu":"Test CPU","benches":[`, tail: "]}",
			item: `{"origin":"file:///a_bench.ts","group":null,"name":"case%[1]d","baseline":false,"results":[{"ok":{"n":16,"min":%[2]f,` +
				`"max":%[2]f,"avg":%[2]f,"p75":%[2]f,"p99":%[2]f,"p995":%[2]f,"p999":%[2]f,"highPrecision":false}}]}`,
		},
		{
			name: "asv", head: `{"commit_hash":"d5b949f5","version":2,"result_columns":["result","params","version"],"results":{`, tail: "}}",
			item: `"sorting.time_case%[1]d":[[%.15[2]e,%.15[2]e],[["10","100"]],"64c3520fee7163c6eebbcb363f9975d4ac3fdf5b13db71cb22822b3f3bc1e3ef"]`,
		},
		{
			name: "pyperf", head: `{"version":"1.0","metadata":{"unit":"second"},"benchmarks":[`, tail: "]}",
			item: `{"metadata":{"name":"case%[1]d"},"runs":[` + strings.Repeat(`{"values":[`+figures(3)+`],"warmups":[[8192,%[2]f]]},`, 19) +
				`{"values":[` + figures(3) + `]}]}`,
		},
		{
			name: "codspeed", head: `{"creator":{"name":"pytest-codspeed"},"instrument":{"type":"walltime"},"benchmarks":[`, tail: "]}",
			item: `{"name":"test_%[1]d","uri":"tests/test_io.py::test_%[1]d","stats":{"min_ns":%[2]f,"max_ns":%[2]f,"mean_ns":%[2]f,` +
				`"stdev_ns":12,"q1_ns":%[2]f,"median_ns":%[2]f,"q3_ns":%[2]f,"rounds":99,"total_time":0.07,"iter_per_round":1600}}`,
		},
		{
			name: "nanobench", head: `{"results":[`, tail: "]}",
			item: `{"title":"benchmark","name":"case%[1]d","unit":"op","batch":1,"complexityN":-1,"median(elapsed)":%[2]f,"measurements":[` +
				strings.Repeat(`{"iterations":1000,"elapsed":%[2]f},`, 10) + `{"iterations":1000,"elapsed":%[2]f}]}`,
		},
		{
			name: "julia", head: `[{"Julia":"1.12.5","BenchmarkTools":"1.8.0"},[["BenchmarkGroup",{"data":{`, tail: `},"tags":[]}]]]`,
			item: `"case%[1]d":["Trial",{"allocs":3,"memory":516,"params":["Parameters",{"evals":1}],"times":[` + figures(100) + "]}]",
		},
		{
			name: "bencher", head: "{", tail: "}",
			item: `"case%[1]d":{"latency":{"value":%[2]f,"lower_value":%[2]f,"upper_value":%[2]f}}`,
		},
	}
	for i := range all {
		all[i].separator = ",\n"
	}
	return append(all, importFormat{
		name: "catch2", head: "<Catch2TestRun name=\"tests\" xml-format-version=\"3\">\n<TestCase name=\"All\">\n",
		item: `<BenchmarkResults name="case%[1]d" samples="10" resamples="100" iterations="89" clockResolution="40.2687">
  <mean value="%[2]f" lowerBound="%[2]f" upperBound="%[2]f" ci="0.95"/>
  <standardDeviation value="30.2079" lowerBound="0.373435" upperBound="47.8185" ci="0.95"/>
</BenchmarkResults>
`,
		tail: "<OverallResult success=\"true\"/></TestCase></Catch2TestRun>\n",
	})
}
