package load

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

const pgbenchOpening = "transaction type: "

// IsPgbenchLine reports whether a line opens pgbench's report.
func IsPgbenchLine(line []byte) bool { return bytes.HasPrefix(line, []byte(pgbenchOpening)) }

// pgbenchReport is what one run of pgbench printed.
type pgbenchReport struct {
	line int
	// scripts name the workload: one, or several with their weights.
	scripts []string
	params  schemas.Params
	// planned is zero for a run of a set time.
	planned, processed, failed int64
	tps, latency               draft.Number
	// withFailures is set where the latency is the mean over failed transactions too.
	withFailures, rateLimited, aborted bool
}

// ReadPgbench reads the reports in a log. Those of one script and the same settings are its rounds.
func ReadPgbench(in *draft.Input) error {
	run := in.NewRun("pgbench")
	var report *pgbenchReport
	err := in.EachLine(func(line draft.Line) {
		text := string(line.Text)
		if script, opens := strings.CutPrefix(text, pgbenchOpening); opens {
			report.store(run)
			report = &pgbenchReport{line: line.Number}
			if script != "multiple scripts" {
				report.scripts = []string{scriptName(script)}
			}
		} else if report != nil {
			report.read(text)
		}
	})
	report.store(run)
	return err
}

// scriptName leaves out a script's folder, which differs from one checkout to the next.
func scriptName(script string) string {
	if name, builtin := strings.CutPrefix(script, "<builtin: "); builtin {
		return strings.TrimSuffix(name, ">")
	}
	return path.Base(strings.ReplaceAll(script, `\`, "/"))
}

func (r *pgbenchReport) read(text string) {
	label, value, found := strings.Cut(text, ": ")
	if !found {
		label, value, _ = strings.Cut(text, " = ")
	}
	figure, remark, _ := strings.Cut(value, " ")
	switch label {
	case "scaling factor":
		r.params = r.params.With("scale", schemas.Scalar(figure))
	case "query mode":
		r.params = r.params.With("mode", figure)
	case "number of clients", "number of threads", "partitions":
		r.params = r.params.With(strings.TrimPrefix(label, "number of "), schemas.Scalar(figure))
	case "number of transactions actually processed":
		processed, planned, _ := strings.Cut(figure, "/")
		r.processed, r.planned = count(processed), count(planned)
	case "number of failed transactions", "number of transactions skipped":
		r.failed += count(figure)
	case "latency average":
		r.latency, r.withFailures = plain(figure), strings.Contains(remark, "including failures")
	case "rate limit schedule lag":
		r.rateLimited = true
	case "tps":
		r.readRate(figure, remark)
	case "- weight":
		if len(r.scripts) > 0 {
			r.scripts[len(r.scripts)-1] += "@" + figure
		}
	default:
		if strings.HasPrefix(label, "SQL script ") {
			r.scripts = append(r.scripts, scriptName(value))
		}
		r.aborted = r.aborted || strings.Contains(text, "Run was aborted")
	}
}

// readRate keeps the rate without the time to connect, which before version 14 is the second of two.
func (r *pgbenchReport) readRate(figure, remark string) {
	if !strings.HasSuffix(remark, ")") { // the line is cut short
		return
	}
	r.tps = plain(figure)
	if strings.Contains(remark, "reconnection") {
		r.params = r.params.With("connect", true)
	}
}

func count(text string) int64 { return plain(text).Int() }

func plain(text string) draft.Number {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= 0 && x < 1<<53) {
		return draft.Number{}
	}
	return draft.Known(x)
}

func (r *pgbenchReport) store(run *draft.Run) {
	if r == nil {
		return
	}
	c := run.Case(strings.Join(r.scripts, " + "), r.params)
	// Left to run freely, the latency only restates the rate. Under --rate it is the other way round.
	rate, latency := rateMetric(), draft.Lower("latency", "ms").AsContext()
	gated := &rate
	if r.rateLimited {
		c = c.With("rate", "limited")
		rate.Context, latency.Context, gated = true, false, &latency
	}
	t := tally{r.processed + r.failed, r.failed}
	switch {
	case r.aborted || t.calls < r.planned && r.tps.Known:
		c.Fail(*gated, schemas.StatusFailed, "pgbench aborted the run")
	case !r.tps.Known:
		run.CutShort(r.line, "a report has no tps")
	default:
		millis := r.latency.Value()
		if r.withFailures {
			millis /= t.successRate()
		}
		t.add(c, rate, r.tps.Value(), 0)
		t.add(c, latency, millis, 0)
		t.addSuccessRate(c)
	}
}
