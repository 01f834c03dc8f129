package load

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/units"
)

const (
	heySuite = "hey"
	// heyCase names a test, since hey's output does not have the address.
	heyCase = "requests"
	heyStep = 1e-4
)

func isSuccess(status float64) bool { return status >= 100 && status < 400 }

// addHey also gates on throughput, which unlike the median falls when a few requests stall.
func addHey(run *draft.Run, r requests, seconds float64) {
	c := run.Case(heyCase, nil).Distinct(responseTime)
	r.store(c)
	if r.calls > 0 && seconds > 0 {
		r.add(c, rateMetric(), float64(r.calls-r.errors)/seconds, 0)
	}
}

// IsHeyHeader reports whether a line is the header of hey -o csv.
func IsHeyHeader(line []byte) bool {
	return table.HasHeadings(line, "response time dns dialup") || hasAll(line, "status-code", "response-time", "DNS+dialup")
}

// ReadHeyCSV reads hey's row for each reply. It writes none for a request that got no reply.
func ReadHeyCSV(in *draft.Input) error {
	run := in.NewRun(heySuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	at, err := rows.Columns("response-time", "status-code")
	if err != nil {
		return err
	}
	offset := rows.Column("offset")
	var replies log
	var end float64
	var part int
	finish := func() {
		addHey(run, replies.requests(units.Seconds, heyStep), end)
		replies, end, part = log{}, 0, rows.Part
	}
	err = rows.Each(func(row []string) error {
		if rows.Part != part && replies.calls > 0 {
			finish()
		}
		f := figures{rows: rows, row: row}
		seconds := f.at(at[0])
		replies.note(seconds, isSuccess(f.at(at[1])))
		if offset >= 0 {
			end = max(end, f.at(offset)+seconds)
		}
		return f.err
	})
	finish()
	return err
}

// IsHeyLine reports whether a line is particular to hey's summary.
func IsHeyLine(line []byte) bool {
	return bytes.Equal(line, []byte("Response time histogram:")) || bytes.HasPrefix(line, []byte("DNS+dialup:\t"))
}

// heySummary is one test. Its percentiles are of all replies, whatever their status.
type heySummary struct {
	section                    string
	seconds, slowest           float64
	percentiles                []percentile
	good, bad, unanswered      int64
	started, reachedStatusList bool
}

// ReadHey reads the summaries that hey printed in a log.
func ReadHey(in *draft.Input) error {
	run := in.NewRun(heySuite)
	var s heySummary
	err := in.EachLine(func(line draft.Line) {
		if text := string(line.Text); text == "Summary:" {
			s.store(run)
			s = heySummary{section: text}
		} else {
			s.read(text)
		}
	})
	s.store(run)
	return err
}

func (s *heySummary) read(text string) {
	fields := strings.Fields(text)
	figure := func(i int) float64 {
		x, _ := strconv.ParseFloat(strings.Trim(fields[i], "[]%"), 64)
		return max(min(x, 1<<50), 0)
	}
	switch isListed := strings.HasPrefix(text, "["); {
	case strings.HasSuffix(text, ":"):
		s.section = text
		s.reachedStatusList = s.reachedStatusList || text == "Status code distribution:"
	case len(fields) < 3:
	case s.section == "Summary:" && fields[0] == "Total:":
		s.seconds, s.started = figure(1), true
	case s.section == "Summary:" && fields[0] == "Slowest:":
		s.slowest = figure(1)
	// With few requests, the higher percentiles are printed as "0% in 0.0000 secs".
	case s.section == "Latency distribution:" && fields[1] == "in" && figure(0) > 0:
		s.percentiles = append(s.percentiles, percentile{figure(0) / 100, figure(2)})
	case s.section == "Status code distribution:" && isListed && fields[2] == "responses" && isSuccess(figure(0)):
		s.good += int64(figure(1))
	case s.section == "Status code distribution:" && isListed && fields[2] == "responses":
		s.bad += int64(figure(1))
	case s.section == "Error distribution:" && isListed:
		s.unanswered += int64(figure(0))
	}
}

func (s *heySummary) store(run *draft.Run) {
	if !s.started {
		return
	}
	t := tally{s.good + s.bad + s.unanswered, s.bad + s.unanswered}
	if !s.reachedStatusList || t.calls == 0 {
		run.CutShort(0, "a summary does not say how its requests ended")
		return
	}
	s.percentiles = append(s.percentiles, percentile{1, s.slowest})
	quantile := ofSuccesses(s.percentiles, float64(s.bad)/float64(cmp.Or(s.good+s.bad, 1)))
	addHey(run, requests{t, quantile, units.Seconds, heyStep}, s.seconds)
}
