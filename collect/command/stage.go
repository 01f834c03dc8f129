package command

import (
	"context"
	"errors"
	"os/exec"
	"slices"

	"benchpub/collect/measure"
	"benchpub/internal/process"
	"benchpub/schemas"
)

// A stage is one parameter set. Its targets are measured side by side, so they share hooks that are the same.
type stage struct {
	*bench
	point   point
	targets []*measure.Target
	// setups holds each distinct set-up's outcome, and cleanups what is owed once no session is open.
	setups   map[string]error
	cleanups []string
	open     int
}

func newStage(b *bench, targets []*measure.Target, p point) measure.Stage[*session] {
	s := &stage{bench: b, point: p, targets: targets, setups: map[string]error{}}
	wall, cpu, memory := metrics()
	return measure.Stage[*session]{Name: "command", Open: s.openSession, Stateless: true, Steps: []measure.Step[*session]{{
		Case: b.Case, Params: p.params(), Metrics: []measure.Metric{wall, cpu, memory},
		Run: func(ctx context.Context, s *session, round int) (measure.Outcome, error) { return s.round(ctx, round) },
	}}}
}

// fill puts the parameters' values and the target's label into a line.
func (s *stage) fill(line string, target *measure.Target) string {
	return substitute(line, append(point{{targetPlaceholder, target.Label}}, s.point...))
}

// direct reports whether every command can run without a shell. If one cannot, all get one and pay the same for it.
func (s *stage) direct() bool {
	return s.Shell == "" && !slices.ContainsFunc(s.targets, func(target *measure.Target) bool {
		words, plain := splitWords(s.fill(target.Spec, target))
		return !plain || !installed(words[0])
	})
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil || errors.Is(err, exec.ErrDot)
}

func (s *stage) openSession(ctx context.Context, target *measure.Target) (*session, error) {
	if cleanup := s.fill(s.Cleanup, target); !slices.Contains(s.cleanups, cleanup) {
		s.cleanups = append(s.cleanups, cleanup)
	}
	s.open++
	opened := &session{stage: s, target: target}
	setup := s.fill(s.Setup, target)
	if _, done := s.setups[setup]; !done {
		s.setups[setup] = s.hook(ctx, "--setup", setup)
	}
	if err := s.setups[setup]; err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// A session is one target within a stage.
type session struct {
	*stage
	target *measure.Target
	argv   []string
}

// Close cleans up once the last target is done. That happens after Ctrl-C too.
func (s *session) Close() error {
	s.open--
	if s.open > 0 {
		return nil
	}
	var err error
	for _, cleanup := range s.cleanups {
		err = errors.Join(err, s.hook(context.Background(), "--cleanup", cleanup))
	}
	s.cleanups = nil
	return err
}

func (s *session) round(ctx context.Context, round int) (measure.Outcome, error) {
	if s.argv == nil { // Chosen only now, when every target's set-up has had the chance to build its program.
		s.chooseArgv()
	}
	for i := 0; round == 0 && i < s.Warmup; i++ {
		if _, err := s.once(ctx); err != nil {
			return measure.Outcome{}, err
		}
	}
	cost, err := s.once(ctx)
	if err != nil {
		return measure.Outcome{}, err
	}
	wall, cpu, memory := metrics()
	outcome := measure.Outcome{Readings: []measure.Reading{wall.Of(cost.wall.Seconds()), cpu.Of(cost.cpu.Seconds())}}
	if cost.peak > 0 {
		outcome.Readings = append(outcome.Readings, memory.Of(float64(cost.peak)))
	}
	if s.CompareOutput {
		outcome.Digest, err = digest(s.stdout)
	}
	return outcome, err
}

func (s *session) chooseArgv() {
	line := s.fill(s.target.Spec, s.target)
	s.argv = s.inShell(line)
	through := "shell"
	if s.direct() {
		s.argv, _ = splitWords(line)
		through = "direct"
	}
	// The line itself is never stored: nothing can tell which of its arguments are secret.
	s.target.Describe(func(info *schemas.Target) {
		info.Settings["started"] = through
		if len(s.CPUs) > 0 {
			info.Settings["cpus"] = process.FormatCPUs(s.CPUs)
		}
	})
}

// once prepares and runs the command, and checks its exit code.
func (s *session) once(ctx context.Context) (cost, error) {
	if err := s.hook(ctx, "--prepare", s.fill(s.Prepare, s.target)); err != nil {
		return cost{}, err
	}
	var spent cost
	_, err := measure.Timed(ctx, s.Timeout, func(ctx context.Context) (err error) {
		spent, err = s.run(ctx, s.argv)
		return err
	})
	if err != nil || slices.Contains(s.OKExits, spent.state.ExitCode()) {
		return spent, err
	}
	s.showErrors(s.target.Label)
	const cannotExecute, notFound = 126, 127
	code := spent.state.ExitCode()
	words, plain := splitWords(s.fill(s.target.Spec, s.target))
	if plain && !installed(words[0]) && (code == cannotExecute || code == notFound) {
		return spent, measure.Lost("its program is missing or not executable; a target is COMMAND or LABEL=COMMAND, " +
			"so set a variable with env NAME=VALUE COMMAND")
	}
	return spent, errors.New(spent.state.String())
}
