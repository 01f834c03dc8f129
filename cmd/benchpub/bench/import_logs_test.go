//go:build bench

package bench

import "strings"

// logFormats are the reports that harnesses and load tools print, and the JSON of two of them.
func logFormats() []importFormat {
	return []importFormat{
		{
			name: "divan", head: "times  fastest │ slowest │ median │ mean │ samples │ iters\n",
			item: "├─ case%-8[1]d  %.1[2]f ns      │ 2.218 µs      │ %.1[2]f ns      │ 419.8 ns      │ 100     │ 1600\n",
			tail: "╰─ last  1 ns │ 1 ns │ 1 ns │ 1 ns │ 1 │ 1\n",
		},
		{
			name: "gungraun", item: `counts::maths::fib case%[1]d:(10)
  Instructions:                                    %.0[2]f000|N/A                  (*********)
  L1 Hits:                                           4162|N/A                  (*********)
  LL Hits:                                              8|N/A                  (*********)
  RAM Hits:                                             2|N/A                  (*********)
  Total read+write:                                  4172|N/A                  (*********)
  Estimated Cycles:                                  4272|N/A                  (*********)
`,
		},
		{
			name: "catch2-console", head: "benchmark name  samples  iterations  est run time\n" + strings.Repeat("-", 79) + "\n",
			item: `case%-30[1]d          100            89     406.73 us
                                        %.3[2]f ns    %.3[2]f ns    253.256 ns
                                        30.2079 ns   0.373435 ns    47.8185 ns

`,
			tail: "All tests passed\n",
		},
		{
			name: "hey", item: `Summary:
  Total:	%.4[2]f secs
  Slowest:	0.0%[1]d secs
Response time histogram:
` + strings.Repeat("  0.021 [20]\t|■■■■■■■■\n", 11) + `Latency distribution:
  50%% in 0.0238 secs
  95%% in 0.0280 secs
  99%% in 0.0318 secs
Status code distribution:
  [200]	200 responses
`,
		},
		{
			name: "pgbench", item: `transaction type: case%[1]d.sql
scaling factor: 1
query mode: simple
number of clients: 2
number of threads: 1
maximum number of tries: 1
number of transactions per client: 100
number of transactions actually processed: 200/200
number of failed transactions: 0 (0.000%%)
latency average = 1.331 ms
initial connection time = 12.348 ms
tps = %[2]f (without initial connection time)
`,
		},
		{
			name: "locust", head: "[", separator: ",\n", tail: "]",
			item: `{"name":"/item/%[1]d","method":"GET","last_request_timestamp":1799089280.6781125,"start_time":1799089278.7583764,` +
				`"num_requests":38,"num_none_requests":0,"num_failures":0,"total_response_time":%.14[2]f,"max_response_time":%.14[2]f,` +
				`"response_times":{"22":8,"23":4,"24":10,"25":6,"27":3,"28":4,"30":1,"37":1,"40":1}}`,
		},
		{
			name: "benchmarkjs-json", head: "[", separator: ",\n", tail: "]",
			item: `{"name":"case%[1]d","stats":{"rme":2.1,"mean":%[2]f,"sample":[` + figures(20) + `]},"times":{"period":%[2]f},"hz":%[2]f}`,
		},
	}
}
