package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/vector/driver"
	"benchpub/schemas"
)

// warmupCalls precede each client's measured ones in every round.
const warmupCalls = 10

// A span is consecutive queries of the pool, which is taken as a ring.
type span struct{ first, count int }

// A trial is one round of searches.
type trial struct {
	search   driver.Search
	churnPct int
	queries  span
	clients  int
	run      loop
}

// A loop drives the clients, whose first warmupCalls are not scored.
type loop func(context.Context, []measure.Worker) (*measure.Load, error)

// A score is what a trial measured.
type score struct {
	load          *measure.Load
	recall, short float64
}

func (s *session) search(width int) driver.Search {
	return driver.Search{
		Metric: cmp.Or(s.QueryMetric, s.index.Metric), K: s.Profile.K, Width: width, ForceIndex: s.Profile.ForceIndex, Half: s.index.Half,
	}
}

// roundQueries gives every round queries of its own. Two builds of one index differ a little in what they find, and rounds
// that repeated their queries would repeat that difference exactly, which a comparison would take for certainty.
func (st *stage) roundQueries(round int) span {
	count := max(1, min(st.Profile.Queries, st.workload.Queries/cmp.Or(st.request.Rounds, st.Profile.Rounds)))
	return span{round * count, count}
}

// oneClient goes through the queries in whole turns, until it has made at least that many calls.
func (s *session) oneClient(search driver.Search, queries span, calls int) trial {
	turns := (calls + queries.count - 1) / queries.count
	closed := measure.ClosedLoop{Warmup: warmupCalls, Samples: turns * queries.count, Timeout: seconds(s.Profile.TimeoutSeconds)}
	return trial{search: search, queries: queries, clients: 1, run: closed.Run}
}

// prepare readies the table and the clients for a search.
func (s *session) prepare(ctx context.Context, search driver.Search, churnPct, clients int) error {
	dialect := s.db.Dialect()
	switch {
	case search.Width > dialect.MaxWidth:
		return measure.Unsupported("%s searches at widths up to %d", dialect.Name, dialect.MaxWidth)
	case clients > 1 && dialect.OneClient:
		return measure.Unsupported("a runner takes one client at a time")
	case !slices.Contains(dialect.Metrics, string(search.Metric)):
		return measure.Unsupported("%s has no %s distance", dialect.Name, search.Metric)
	}
	if err := s.reach(ctx, churnPct); err != nil {
		return err
	}
	for len(s.clients) < clients {
		client, err := s.db.Searcher(ctx)
		if err != nil {
			return fmt.Errorf("client %d: %w", len(s.clients)+1, err)
		}
		s.clients = append(s.clients, client)
	}
	for _, client := range s.clients[:clients] {
		if err := client.Prepare(ctx, search); err != nil {
			s.closeClients()
			return err
		}
	}
	return nil
}

// A transcript is one client's answers, kept so that they are scored after the clock has stopped.
type transcript struct {
	ids     []int32
	answers []answer
}

type answer struct{ query, end int }

func (s *session) worker(t trial, client int, into *transcript) measure.Worker {
	pool := s.data.table.Test
	worker := measure.Worker{Call: func(ctx context.Context, call int) (err error) {
		if call < warmupCalls { // These take the queries before the span, which leaves the measured ones cold.
			_, err = s.clients[client].Search(ctx, pool.Row((t.queries.first+(pool.Len()-1)*(call+1))%pool.Len()), nil)
			return err
		}
		query := (t.queries.first + (client+(call-warmupCalls)*t.clients)%t.queries.count) % pool.Len()
		into.ids, err = s.clients[client].Search(ctx, pool.Row(query), into.ids)
		into.answers = append(into.answers, answer{query, len(into.ids)})
		return err
	}}
	if timed, ok := s.clients[client].(interface{ EngineTime() (time.Duration, bool) }); ok {
		worker.ServerTime = timed.EngineTime
	}
	return worker
}

func (s *session) play(ctx context.Context, t trial) (score, error) {
	if err := s.prepare(ctx, t.search, t.churnPct, t.clients); err != nil {
		return score{}, err
	}
	transcripts, workers := make([]transcript, t.clients), make([]measure.Worker, t.clients)
	for i := range workers {
		workers[i] = s.worker(t, i, &transcripts[i])
	}
	load, err := t.run(ctx, workers)
	if err != nil {
		s.closeClients()
		if failure, ok := errors.AsType[*measure.Failure](err); ok && !s.target.isRunner() {
			failure.Broken = false // New clients will do; a new session would mean a new build.
		}
		return score{}, err
	}
	truth := s.data.truths[question{t.churnPct, t.search.Filter}]
	var answers, hits, short int
	for _, transcript := range transcripts {
		start := 0
		for _, a := range transcript.answers {
			found, err := truth.Hits(a.query, transcript.ids[start:a.end])
			if err != nil {
				return score{}, measure.WrongAnswer("%w", err)
			}
			if a.end-start < truth.Want {
				short++
			}
			answers, hits, start = answers+1, hits+found, a.end
		}
	}
	return score{load, float64(hits) / float64(answers*truth.Want), float64(short) / float64(answers)}, nil
}

// checkPlan asks how the first client's search runs. A scan is Invalid: its answers are exact, and say nothing of the index.
func (s *session) checkPlan(ctx context.Context, t trial) error {
	if err := s.prepare(ctx, t.search, t.churnPct, 1); err != nil {
		return err
	}
	plan, err := s.clients[0].Explain(ctx, s.data.table.Test.Row(t.queries.first%s.data.Queries))
	if err != nil {
		s.closeClients()
		return err
	} else if plan.UsesIndex {
		return nil
	}
	cause := "the planner preferred it"
	if t.search.Metric != s.index.Metric {
		cause = fmt.Sprintf("the query's distance is %s and the index's is %s", t.search.Metric, s.index.Metric)
	}
	return measure.Invalid("the table was scanned in place of the vector index (%s), because %s", plan.Summary, cause)
}

// warmUp fills the caches after the table has changed or the server has started, so that the first step is like the rest.
func (s *session) warmUp(ctx context.Context, churnPct int) error {
	if s.warm {
		return nil
	}
	const width = 40
	t := s.oneClient(s.search(width), s.calibrationSpan(), 1)
	t.churnPct = churnPct
	_, err := s.play(ctx, t)
	s.warm = err == nil
	return err
}

// measureTrial plays one round of a case, and returns its readings with whatever makes them invalid.
func (s *session) measureTrial(ctx context.Context, name string, t trial) (measure.Outcome, error) {
	invalid := s.checkPlan(ctx, t)
	if measure.HasStatus(invalid, schemas.StatusInvalid) {
		message := fmt.Sprintf("By its query plan, %v.", invalid)
		s.target.Report(schemas.Finding{Code: "index_not_used", Case: name, Message: message, Severe: true})
	} else if invalid != nil {
		return measure.Outcome{}, invalid
	} else if err := s.warmUp(ctx, t.churnPct); err != nil {
		return measure.Outcome{}, err
	}
	result, err := s.play(ctx, t)
	if err != nil {
		return measure.Outcome{}, err
	}
	readings := append([]measure.Reading{qps.Of(result.load.Rate()), recall.Of(result.recall)}, result.load.Total.Readings("latency")...)
	readings = append(readings, result.load.Server.Readings("engine")...)
	var short error
	if result.short > 0 {
		short = s.reportShort(name, t.search)
	}
	for i := range readings {
		// Rounds go on after a short result, since how often it happens is worth knowing.
		readings[i].Err = short
	}
	return measure.Outcome{Readings: append(readings, shortResults.Of(result.short))}, invalid
}

func (s *session) reportShort(name string, search driver.Search) error {
	message := fmt.Sprintf("Some queries returned fewer than %d rows although more matched", search.K)
	remedy := "A larger M in the profile may reach them."
	expected := search.Scan == driver.ScanOff
	switch {
	case search.Width < search.K:
		message, remedy = message+", at widths below that", "Take those widths out of the profile's ef_search."
	case expected:
		message += ", with iterative_scan=off"
		remedy = "That mode filters only its first candidates, and decides no verdict: do not use it where answers must be full."
	}
	message += ". The missing rows count as misses, and the points are invalid."
	s.target.Report(schemas.Finding{Code: "short_result", Case: name, Message: message + " " + remedy, Severe: !expected})
	return measure.Invalid("%s", message)
}

// completeScan is the mode in which a search goes on past deleted rows, as it always does on the engines that have no choice.
func (s *session) completeScan() string {
	if slices.Contains(s.db.Dialect().ScanModes, driver.ScanStrict) {
		return driver.ScanStrict
	}
	return driver.ScanOff
}
