package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"benchpub/collect/check/recording"
	"benchpub/internal/scrub"
	"benchpub/internal/stacks"
	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// A Profiler is a way to profile one benchmark. Its commands have {profile}, the file or folder that it records to.
type Profiler struct {
	// Metric is the one that it explains by counting every event. Without one it samples time.
	Metric string `toml:"metric"`
	// Probe fails where the profiler is missing, and Install then says what to do.
	Probe   []string `toml:"probe"`
	Install string   `toml:"install"`
	// Command runs the benchmark for Seconds. Param is repeated, as {params}, for each of the benchmark's parameters.
	Command []string `toml:"command"`
	Param   []string `toml:"param"`
	Seconds float64  `toml:"seconds"`
	// Print writes the recording as text, where Format is not that of the file itself.
	Print []string `toml:"print"`
	// Format names a reader of package recording. Values is the sample type of a pprof file, and Hertz the rate of sampling.
	Format string  `toml:"format"`
	Values string  `toml:"values"`
	Hertz  float64 `toml:"hertz"`
	// Timed matches the harness's functions that call the benchmark, and Untimed those that do anything else.
	// The innermost match decides: a stack is cut below the first, and dropped for the second.
	Timed   *regexp.Regexp `toml:"timed"`
	Untimed *regexp.Regexp `toml:"untimed"`
	// WithSetUp says that the recording includes what the benchmark does with its timer stopped.
	WithSetUp bool `toml:"with_set_up"`
}

// A ProfileRequest asks for recordings that explain one record of a run.
type ProfileRequest struct {
	Run      *store.Run
	Record   *schemas.Record
	Deadline time.Time
	// Enough is asked after each round.
	Enough func([]stacks.Round) bool
}

// A ProfileError says why there is no profile.
type ProfileError struct {
	// Advice is one line of benchpub's own, which reports may show. Err may hold any program's output.
	Advice string
	Err    error
	// Unavailable says that no other benchmark can be profiled either.
	Unavailable bool
}

func (e *ProfileError) Error() string { return e.Advice }

// profiling is one benchmark being profiled.
type profiling struct {
	*Profiler
	ProfileRequest
	program, name string
	count         int
	// longCount is the number of iterations that the faster side needs to show how much it waits.
	longCount int
	sources   [2]*sourceIndex
}

// Profile records a benchmark on the base and the head in turn, until the request has enough or its time is up.
// Both sides must have been measured.
func Profile(ctx context.Context, sides [2]*Side, request ProfileRequest) (rounds []stacks.Round, _ error) {
	ctx, cancel := context.WithDeadline(ctx, request.Deadline)
	defer cancel()
	p, err := newProfiling(ctx, sides, request)
	if err != nil {
		return nil, err
	}
	sides[stacks.Head].workspace.say("profiling %s, for its %s", scrub.Secrets(p.name), request.Record.Metric)
	for start := time.Now(); ; {
		round, err := p.round(ctx, sides, len(rounds))
		switch {
		case err != nil && len(rounds) > 0:
			return rounds, nil
		case err != nil && ctx.Err() != nil:
			return nil, &ProfileError{Advice: "There was no time to profile both sides. To see which functions grew, raise --profile-time."}
		case err != nil:
			return nil, err
		}
		rounds = append(rounds, round)
		each := time.Since(start) / time.Duration(len(rounds))
		if time.Until(request.Deadline) < each || request.Enough(rounds) {
			return rounds, nil
		}
	}
}

func newProfiling(ctx context.Context, sides [2]*Side, request ProfileRequest) (*profiling, error) {
	base, head := sides[stacks.Base], sides[stacks.Head]
	p := &profiling{Profiler: head.workspace.harness.profiler(request.Record.Metric), ProfileRequest: request}
	if p.Profiler == nil {
		return nil, &ProfileError{Advice: "A benchmark that is run by a command of your own is not profiled.", Unavailable: true}
	}
	p.program, p.name = head.benchmarkOf(request.Record)
	if p.name == "" || base.program(p.program) == nil {
		return nil, fmt.Errorf("no program on both sides has %s", request.Record.Case)
	}
	if program := head.program(p.program); p.Probe != nil {
		vars := head.variables(variables{"program": program.command, "profile": {filepath.Join(head.home, "probe")}})
		if _, err := head.capture(ctx, program.dir, vars.expand(p.Probe)); err != nil && ctx.Err() == nil {
			return nil, &ProfileError{Advice: "To see which functions grew, " + p.Install + ".", Unavailable: true}
		}
	}
	// Both sides get one number of iterations, so that any set-up weighs the same in each.
	const leastCount = 2
	p.count = leastCount
	if times := sideTimes(request.Run, request.Record); len(times) > 0 {
		p.count = int(min(math.Ceil(p.Seconds/slices.Max(times)), mostIterations))
		p.longCount = int(min(p.Seconds/3/slices.Min(times), mostIterations))
	}
	if p.Metric != "" { // Go runs a benchmark once more for any count above one.
		p.count = max(p.count, leastCount)
	}
	p.sources = [2]*sourceIndex{newSourceIndex(base, nil), newSourceIndex(head, base)}
	return p, nil
}

func (h *Harness) profiler(metric string) *Profiler {
	for _, wanted := range []string{metric, ""} {
		if i := slices.IndexFunc(h.Profile, func(p Profiler) bool { return p.Metric == wanted }); i >= 0 {
			return &h.Profile[i]
		}
	}
	return nil
}

// benchmarkOf finds the program and the name that a stored record came from.
func (s *Side) benchmarkOf(record *schemas.Record) (program, name string) {
	param := cmp.Or(s.workspace.harness.Param, "program")
	for _, p := range s.programs {
		if p.listing == nil {
			continue
		}
		i := slices.IndexFunc(p.listing.names, func(name string) bool { return scrub.Name(name) == record.Case })
		if i < 0 {
			continue
		}
		if name == "" || record.Params.Contains(schemas.Params{}.With(param, p.name)) {
			program, name = p.name, p.listing.names[i]
		}
	}
	return program, name
}

// sideTimes gives each side's seconds for one operation of a record's benchmark, where that is above zero.
func sideTimes(run *store.Run, of *schemas.Record) (seconds []float64) {
	for i := range run.Records {
		r := &run.Records[i]
		values := r.Values.Present()
		if r.Case == of.Case && r.Params.String() == of.Params.String() && r.Unit == units.Seconds && !r.Context && len(values) > 0 {
			seconds = append(seconds, stats.Median(values))
		}
	}
	return slices.DeleteFunc(seconds, func(s float64) bool { return s <= 0 })
}

// round records both sides, which take turns to go first.
func (p *profiling) round(ctx context.Context, sides [2]*Side, number int) (round stacks.Round, err error) {
	for turn := range sides {
		i := (turn + number) % len(sides)
		if p.Metric == "" {
			round[i], err = p.record(ctx, sides[i], number, p.count)
		} else {
			round[i], err = p.recordExactly(ctx, sides[i], number)
		}
		if err != nil {
			return round, err
		}
		p.sources[i].resolve(round[i])
	}
	// A far faster base ends too soon to show that a busy machine makes it wait as well, which would blame the head for that.
	if p.Metric == "" && p.takesCount() && p.longCount > p.count {
		long, err := p.record(ctx, sides[stacks.Base], number, p.longCount)
		if err != nil {
			return round, err
		}
		round[stacks.Base].Busy = long.Busy
	}
	return round, nil
}

func (p *Profiler) takesCount() bool {
	return slices.ContainsFunc(p.Command, func(word string) bool { return strings.Contains(word, "{count}") })
}

// recordExactly subtracts a run from one of twice the iterations, which leaves nothing of the set-up.
func (p *profiling) recordExactly(ctx context.Context, s *Side, round int) (*stacks.Recording, error) {
	short, err := p.record(ctx, s, round, p.count)
	if err != nil {
		return nil, err
	}
	long, err := p.record(ctx, s, round, 2*p.count)
	if err != nil {
		return nil, err
	}
	return recording.PerOperation(long, short, p.count), nil
}

// withRoundTime returns a view of the side whose jobs run for another time.
func (s *Side) withRoundTime(seconds float64) *Side {
	workspace, side := *s.workspace, *s
	workspace.roundTime, side.workspace = time.Duration(seconds*float64(time.Second)), &workspace
	return &side
}

// record runs the benchmark once under the profiler.
func (p *profiling) record(ctx context.Context, s *Side, round, count int) (*stacks.Recording, error) {
	s = s.withRoundTime(p.Seconds)
	file, program := s.scratch("profile"), *s.program(p.program)
	program.env = slices.Concat(program.env, []string{"BENCHPUB_PROFILE=" + file})
	vars := variables{"profile": {file}, "params": nil}
	for _, param := range p.Record.Params {
		vars["params"] = append(vars["params"], variables{"name": {param.Name}, "value": {param.Text()}}.expand(p.Param)...)
	}
	j := job{
		program: &program, command: vars.expand(p.Command), pattern: s.workspace.harness.List.pattern(p.name),
		counts: map[string]int{p.name: 0}, round: round, timeout: s.workspace.options.Timeout,
	}
	if p.takesCount() {
		j.counts[p.name] = count
	}
	var failure error
	var timedSeconds float64
	err := s.start(ctx, j, func(o output, runErr error) {
		if runErr != nil {
			failure = fmt.Errorf("%s on %s (%w):\n%s", p.name, s, runErr, o.tail())
		} else if p.WithSetUp {
			timedSeconds = float64(count) * s.reportedTime(j, o, p.name)
		}
	})
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	raw, err := p.read(ctx, s, &program, file)
	if err != nil {
		return nil, err
	}
	return raw.Focus(p.Timed, p.Untimed, timedSeconds), nil
}

// reportedTime is the seconds an operation that a job gave for a benchmark, or zero.
func (s *Side) reportedTime(j job, o output, name string) float64 {
	run, _ := s.read(j, o)
	if run == nil {
		return 0
	}
	r := result{records: run.Records}
	return secondsEach(r.reading(&benchmark{name: name}, r.byCase()).outcome)
}

func (p *profiling) read(ctx context.Context, s *Side, program *program, path string) (*recording.Raw, error) {
	file := firstFile(path)
	if file == "" {
		return nil, errors.New("the profiler recorded nothing")
	}
	source := recording.Source{Values: p.Values, Hertz: p.Hertz, Seconds: p.Seconds, Home: s.home}
	source.Run = func(argv ...string) (string, error) { return s.capture(ctx, program.dir, argv) }
	if p.Print == nil {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		return recording.Read(p.Format, string(data), source)
	}
	text, err := source.Run(s.variables(variables{"program": program.command, "profile": {file}}).expand(p.Print)...)
	if err != nil {
		return nil, err
	}
	return recording.Read(p.Format, text, source)
}

// firstFile returns a file itself, or the first within a folder.
func firstFile(path string) (first string) {
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			first = file
			return fs.SkipAll
		}
		return nil
	})
	return first
}
