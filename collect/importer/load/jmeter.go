package load

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/scrub"
)

// IsJMeterHeader reports whether a line is the header of JMeter's log of samples.
func IsJMeterHeader(line []byte) bool {
	return table.HasHeadings(line, "timestamp elapsed label") || hasAll(line, "responseCode", "threadName", "elapsed", "label")
}

// sampler holds the samples of one label, and the milliseconds since 1970 that they span.
type sampler struct {
	log
	first, last float64
}

// ReadJMeter reads the CSV that jmeter -l writes. Each label is a case.
func ReadJMeter(in *draft.Input) error {
	run := in.NewRun("jmeter")
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	at, err := rows.Columns("elapsed", "label", "success")
	if err != nil {
		return err
	}
	stamps, count := rows.Column("timeStamp"), rows.Column("SampleCount")
	samplers := map[string]*sampler{}
	err = rows.Each(func(row []string) error {
		f := figures{rows: rows, row: row}
		succeeded, err := strconv.ParseBool(row[at[2]])
		if err != nil {
			return fmt.Errorf("success: %.40q is neither true nor false", row[at[2]])
		}
		if count >= 0 && f.at(count) > 1 {
			return errors.New("the row sums several samples: run JMeter's servers in another mode than Statistical")
		}
		label, elapsed := table.Text(row, at[1]), f.at(at[0])
		// A date in a format of the user's own gives no throughput.
		stamp, _ := strconv.ParseUint(table.Text(row, stamps), 10, 53)
		s := samplers[label]
		if s == nil {
			s = &sampler{first: float64(stamp)}
			samplers[strings.Clone(label)] = s
		}
		s.note(elapsed, succeeded)
		s.first, s.last = min(s.first, float64(stamp)), max(s.last, float64(stamp)+elapsed)
		return f.err
	})
	for _, label := range draft.Keys(samplers) {
		samplers[label].store(run.Case(scrub.Text(label), nil)) // a recorded plan labels requests by their addresses
	}
	return err
}

func (s *sampler) store(c draft.Case) {
	s.requests("ms", 1).store(c)
	if s.first == 0 || s.last == s.first {
		return
	}
	// The plan's timers set a label's rate as much as the server does.
	c.Optional(rateMetric().AsContext(), float64(s.calls-s.errors)*1000/(s.last-s.first))
	m, started := &c.Run.Manifest, draft.Known(s.first).Epoch(time.Millisecond)
	if m.StartedAt.IsZero() || started.Before(m.StartedAt) {
		m.StartedAt = started
	}
}
