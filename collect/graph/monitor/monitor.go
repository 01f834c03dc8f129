// Package monitor serves a run's progress to Prometheus while the run lasts.
// It writes the text format itself, because the client library's start-up
// would be paid by every command.
package monitor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Monitor counts calls and asks each target for its own figures at every scrape. A nil Monitor does nothing.
type Monitor struct {
	// URL is where the metrics are served.
	URL    string
	server *http.Server

	mu      sync.Mutex
	queries map[[2]string]*calls // by target and query
	workers map[[2]string]int64  // by target and worker
	probes  map[string]Probe
}

// A Probe reports a target's own figures.
type Probe func(ctx context.Context, report func(name string, value float64, labels ...string))

// bounds are the upper ends of the histogram's buckets, in seconds.
var bounds = [...]float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60}

type calls struct {
	count, errors int64
	seconds       float64
	buckets       [len(bounds) + 1]int64
}

// Listen serves /metrics until Close. An address with no host is on loopback.
func Listen(address string) (*Monitor, error) {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = "127.0.0.1:" + port
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the metrics: %w", err)
	}
	m := &Monitor{URL: "http://" + listener.Addr().String() + "/metrics", queries: map[[2]string]*calls{}, workers: map[[2]string]int64{},
		probes: map[string]Probe{}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", m.serve)
	m.server = &http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

// Close stops serving.
func (m *Monitor) Close() {
	if m != nil {
		_ = m.server.Close()
	}
}

// Watch sets a target's probe; nil removes it.
func (m *Monitor) Watch(target string, probe Probe) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.probes[target] = probe
	if probe == nil {
		delete(m.probes, target)
	}
}

// Observe counts one call.
func (m *Monitor) Observe(target, query string, worker int, latency time.Duration, err error) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	c := m.queries[[2]string{target, query}]
	if c == nil {
		c = new(calls)
		m.queries[[2]string{target, query}] = c
	}
	bucket, _ := slices.BinarySearch(bounds[:], latency.Seconds())
	c.buckets[bucket]++
	c.count++
	c.seconds += latency.Seconds()
	if err != nil {
		c.errors++
	}
	m.workers[[2]string{target, strconv.Itoa(worker)}]++
}

func (m *Monitor) serve(w http.ResponseWriter, r *http.Request) {
	p := page{}
	m.mu.Lock()
	for key, c := range m.queries {
		c.describe(p, "target", key[0], "query", key[1])
	}
	for key, count := range m.workers {
		p.add("benchpub_worker_operations_total", float64(count), "target", key[0], "worker", key[1])
	}
	probes := maps.Clone(m.probes)
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	for target, probe := range probes {
		probe(ctx, func(name string, value float64, labels ...string) {
			p.add(name, value, append([]string{"target", target}, labels...)...)
		})
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	p.write(w)
}

const histogram = "benchpub_response_seconds"

func (c *calls) describe(p page, labels ...string) {
	p.add("benchpub_operations_total", float64(c.count), labels...)
	p.add("benchpub_operation_errors_total", float64(c.errors), labels...)
	var within int64
	for i, count := range c.buckets {
		bound := "+Inf"
		within += count
		if i < len(bounds) {
			bound = fmt.Sprint(bounds[i])
		}
		p[histogram] = append(p[histogram], sample(histogram+"_bucket", float64(within), append(slices.Clip(labels), "le", bound)))
	}
	p[histogram] = append(p[histogram], sample(histogram+"_sum", c.seconds, labels), sample(histogram+"_count", float64(c.count), labels))
}

// A page holds samples by family, since the format wants each family's together.
type page map[string][]string

func (p page) add(name string, value float64, labels ...string) {
	p[name] = append(p[name], sample(name, value, labels))
}

func sample(name string, value float64, labels []string) string {
	var pairs []string
	for pair := range slices.Chunk(labels, 2) {
		escaped := strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(pair[1], `\`, `\\`), `"`, `\"`), "\n", `\n`)
		pairs = append(pairs, pair[0]+`="`+escaped+`"`)
	}
	return fmt.Sprintf("%s{%s} %g\n", name, strings.Join(pairs, ","), value)
}

func (p page) write(w io.Writer) {
	for _, family := range slices.Sorted(maps.Keys(p)) {
		kind := "gauge"
		if family == histogram {
			kind = "histogram"
		} else if strings.HasSuffix(family, "_total") {
			kind = "counter"
		}
		fmt.Fprintf(w, "# TYPE %s %s\n%s", family, kind, strings.Join(p[family], ""))
	}
}
