package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"benchpub/collect/importer"
	"benchpub/collect/importer/gobench"
	"benchpub/collect/measure"
	"benchpub/internal/process"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// A job is one process that runs benchmarks of one program.
type job struct {
	program *program
	command []string
	// pattern selects the benchmarks for a harness that takes a regular expression.
	pattern string
	// counts holds each benchmark's iterations, or zero where it runs for the round's time. Drivers read it from {request}.
	counts map[string]int
	// round seeds what varies by process.
	round   int
	timeout time.Duration
	// watched asks a driver for the benchmarks' activity.
	watched bool
	// turns, if set, is the folder of the pipes through which a driver alternates with the other side's.
	turns string
	// rounds, if set, is the number that the driver measures. The sides go first by turns, beginning with the one that leads.
	rounds int
	leads  bool
	// sharedStart, if set, numbers the interval that overlaps the other side's.
	sharedStart int
	// group, if set, replaces the workspace's.
	group *process.Group
}

// A result is what a job's process reported. It may hold records even though the process failed.
type result struct {
	suite   string
	records []schemas.Record
	// err is the failure of the process, or of reading its results.
	err error
	// output is the end of what a failed process printed.
	output string
}

// failure explains why the process did not report on a benchmark.
func (r result) failure() error {
	if r.output == "" {
		return r.err
	}
	return fmt.Errorf("%w:\n%s", r.err, r.output)
}

// roundEnv varies, from round to round, what would otherwise favour one side in every round: where the stack begins,
// and the order of Python's sets. Within a round both sides get the same.
func (s *Side) roundEnv(round int) []string {
	const pageSize = 4096
	random := rand.New(rand.NewPCG(uint64(round), 0))
	return []string{
		"BENCHPUB_PADDING=" + strings.Repeat("x", random.IntN(pageSize)),
		"PYTHONHASHSEED=" + cmp.Or(s.getenv("PYTHONHASHSEED"), strconv.Itoa(round+1)),
	}
}

// scratch names a file of the job that is running on the side.
func (s *Side) scratch(name string) string { return filepath.Join(s.home, "job", name) }

// start runs a job's process and hands its output to read. Its error is one that ends the check.
func (s *Side) start(ctx context.Context, j job, read func(o output, runErr error)) error {
	w := s.workspace
	vars, err := s.prepare(j)
	if err != nil {
		return err
	}
	o, err := w.newOutput()
	if err != nil {
		return err
	}
	defer o.remove()
	cmd, err := s.command(j.program.dir, s.commandLine(vars, j.command), o)
	if err != nil {
		return err
	}
	cmd.Env = slices.Concat(cmd.Env, j.program.env, s.roundEnv(j.round), s.clockEnv(j), []string{"BENCHPUB_LOADED=" + s.scratch("loaded")})
	if name := w.harness.OutEnv; name != "" {
		cmd.Env = append(cmd.Env, name+"="+s.scratch("out"))
	}
	if w.harness.Format == "go" { // Its results and its panics make sense only together.
		cmd.Stderr = o.stdout
	}
	_, runErr := measure.Timed(ctx, j.timeout, func(ctx context.Context) error { return runAlone(ctx, cmp.Or(j.group, w.group), cmd) })
	if err := cmp.Or(ctx.Err(), s.checkLoaded()); err != nil {
		return err
	}
	if w.harness.ReportsLoaded && runErr == nil && len(j.counts) > 0 && !exists(s.scratch("loaded")) {
		return fmt.Errorf("cannot tell whether %s ran its own code: %s ended without saying what it loaded", s, w.harness.Title)
	}
	read(o, runErr)
	return nil
}

func (s *Side) commandLine(vars variables, command []string) []string {
	if len(s.workspace.options.Command) == 0 {
		return vars.expand(command)
	}
	// The user's command may hold any other {word} for purposes of its own.
	argv := variables{"out": vars["out"]}.expand(command)
	for i, word := range argv {
		argv[i] = s.redirectText(word)
	}
	return argv
}

// prepare clears away the last job's files, and returns the variables of this one's command.
func (s *Side) prepare(j job) (variables, error) {
	w := s.workspace
	fields := map[string]any{
		"seconds": w.roundTime.Seconds(), "counts": j.counts, "activity": "",
		"turns": j.turns, "rounds": max(j.rounds, 1), "leads": j.leads,
	}
	if j.watched {
		fields["activity"] = s.scratch("activity")
	}
	request, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	err = cmp.Or(os.RemoveAll(s.scratch("")), os.MkdirAll(s.scratch(""), 0o755), os.WriteFile(s.scratch("request.json"), request, 0o644))
	count := 1
	for _, n := range j.counts {
		count = max(count, n)
	}
	seconds := func(share float64) []string {
		return []string{strconv.FormatFloat(w.roundTime.Seconds()*share, 'f', -1, 64)}
	}
	var sources []string
	for _, file := range j.program.sources {
		sources = append(sources, filepath.Join(s.Root, file))
	}
	return s.variables(variables{
		"sources": sources,
		"program": j.program.command, "pattern": {j.pattern}, "count": {strconv.Itoa(count)},
		"seconds": seconds(1), "seconds/4": seconds(0.25), "milliseconds/5": {strconv.FormatInt(max(w.roundTime.Milliseconds()/5, 1), 10)},
		"out": {s.scratch("out")}, "request": {s.scratch("request.json")},
	}), err
}

// checkLoaded holds the files that the job's interpreters say they loaded against the side's own.
// They mark with ! a file that belongs to an installed copy of the project.
func (s *Side) checkLoaded() error {
	text, _ := os.ReadFile(s.scratch("loaded"))
	for line := range strings.Lines(string(text)) {
		file := strings.TrimSpace(line)
		if s.verified[file] {
			continue
		}
		if installed, isCopy := strings.CutPrefix(file, "!"); isCopy {
			return &IsolationError{s, installed}
		}
		if err := s.requireOwn(file); err != nil {
			return err
		}
		s.verified[file] = true
	}
	return nil
}

// run runs a job and reads its results.
func (s *Side) run(ctx context.Context, j job) (r result, err error) {
	err = s.start(ctx, j, func(o output, runErr error) {
		run, readErr := s.read(j, o)
		if run != nil {
			r.suite, r.records = run.Manifest.Suite, run.Records
		}
		r.err = cmp.Or(runErr, readErr)
		if r.err != nil {
			r.output = o.tail()
		}
	})
	return r, err
}

// writesFile reports whether a job's results are in {out}, rather than in what it prints.
func (j job) writesFile() bool {
	return slices.ContainsFunc(j.command, func(word string) bool { return strings.Contains(word, "{out}") })
}

func (s *Side) read(j job, o output) (*store.Run, error) {
	w := s.workspace
	if w.harness.Format == "go" {
		// Only who knows GOMAXPROCS can tell its suffix from the end of a name such as size-10.
		size, _ := o.stdout.Seek(0, io.SeekEnd)
		run, err := gobench.Parse(io.NewSectionReader(o.stdout, 0, size), j.program.name, w.options.CPU)
		if len(run.Records) == 0 && len(run.Warnings) > 0 {
			err = errors.New(run.Warnings[0])
		}
		return run, cmp.Or(err, importer.Direct(run.Records, w.options.Directions))
	}
	file, name := o.stdout.Name(), "its output"
	if j.writesFile() || w.harness.OutEnv != "" {
		file, name = s.scratch("out"), "{out}"
	}
	if !exists(file) {
		return nil, errors.New("it wrote no results to {out}")
	}
	if w.harness.Format == "jsonl" {
		return w.readRecords(file)
	}
	options := importer.Options{Format: w.harness.Format, Target: importer.DefaultTarget, Directions: w.options.Directions}
	read, err := importer.ReadPath(file, options)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), file, name))
	}
	return read.Runs[len(read.Runs)-1], nil
}

// readRecords reads what a driver wrote. An import would withhold the words of a failure, which the terminal should show.
func (w *Workspace) readRecords(path string) (*store.Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	records, err := store.ReadRecords(file, "the driver's results")
	return &store.Run{Records: records}, cmp.Or(err, importer.Direct(records, w.options.Directions))
}
