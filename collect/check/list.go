package check

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"benchpub/schemas"
)

// A listing is the benchmarks of a program that Options.Bench selects.
type listing struct {
	names []string
	// sample holds records from any run that finding them took.
	sample result
}

// list finds a program's benchmarks, once.
func (s *Side) list(ctx context.Context, p *program) (*listing, error) {
	if p.listing != nil {
		return p.listing, nil
	}
	var found listing
	var err error
	switch list := s.workspace.harness.List; {
	case list.Command == nil:
		found, err = s.listByRunning(ctx, p)
	case list.Nested:
		found, err = s.listNested(ctx, p)
	default:
		found.names, err = s.listPrepared(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	p.listing = &found
	return p.listing, nil
}

// listPrepared lists a program's benchmarks, after the harness's further build step if they do not load without it.
func (s *Side) listPrepared(ctx context.Context, p *program) ([]string, error) {
	w := s.workspace
	names, err := s.listNames(ctx, p, w.filter)
	if _, broken := errors.AsType[*BuildError](err); !broken || w.harness.List.Prepare == nil || w.options.Build != "" {
		return names, err
	}
	w.say("the benchmarks of %s do not load, so trying %s", s, strings.Join(w.harness.List.Prepare, " "))
	for _, dir := range distinct([]string{s.Root, p.dir}) {
		if _, buildErr := s.capture(ctx, dir, w.harness.List.Prepare); buildErr == nil {
			return s.listNames(ctx, p, w.filter)
		}
	}
	return nil, err
}

// listNames asks the program, which runs no benchmark for that.
func (s *Side) listNames(ctx context.Context, p *program, filter *regexp.Regexp) (names []string, _ error) {
	list := s.workspace.harness.List
	j := job{program: p, command: list.Command, timeout: s.workspace.options.Timeout}
	var failure error
	err := s.start(ctx, j, func(o output, runErr error) {
		if runErr != nil {
			failure = &BuildError{s, fmt.Errorf("the benchmarks in %q do not load (%w):\n%s", p.name, runErr, o.tail())}
			return
		}
		file := o.stdout.Name()
		if j.writesFile() {
			file = s.scratch("out")
		}
		names, failure = readNames(file, list.Names)
	})
	return slices.DeleteFunc(names, func(name string) bool { return !filter.MatchString(name) }), cmp.Or(err, failure)
}

func readNames(path string, pattern *regexp.Regexp) (names []string, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, schemas.MaxLineBytes)
	for lines.Scan() {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			names = append(names, match[1])
		}
	}
	return distinct(names), lines.Err()
}

// listByRunning runs the user's command, which also warms the side up.
func (s *Side) listByRunning(ctx context.Context, p *program) (listing, error) {
	w := s.workspace
	w.say("running the command once on %s, to find its benchmarks", s)
	r, err := s.run(ctx, job{program: p, command: w.harness.Run[0].Command, timeout: w.options.Timeout})
	if err != nil {
		return listing{}, err
	}
	if r.err != nil && !r.explained() {
		return listing{}, &BuildError{s, fmt.Errorf("the command gave no results to compare: %w", r.failure())}
	}
	names := slices.DeleteFunc(caseNames(r.records), func(name string) bool { return !w.filter.MatchString(name) })
	return listing{names, r}, nil
}

// listNested runs a program's benchmarks for one iteration, since only that tells their sub-benchmarks' names.
func (s *Side) listNested(ctx context.Context, p *program) (listing, error) {
	w := s.workspace
	once := func(pattern string) (listing, error) {
		command := slices.Concat(w.harness.Run[0].Command, w.harness.Run[0].Counted)
		r, err := s.run(ctx, job{program: p, command: command, pattern: pattern, timeout: w.options.Timeout})
		isOther := func(name string) bool { return !w.harness.List.Names.MatchString(name) }
		return listing{slices.DeleteFunc(caseNames(r.records), isOther), r}, err
	}
	all, err := once(cmp.Or(w.options.Bench, "."))
	if err != nil || all.sample.err == nil {
		return all, err
	}
	// A crash hides the benchmarks after it, so now each function is run alone. Failures are recorded by the rounds.
	functions, err := s.listFunctions(ctx, p)
	all = listing{}
	for _, function := range functions {
		pattern := exactly(function)
		if _, below, nested := cutLevel(w.options.Bench); nested {
			pattern += "/" + below
		}
		found, runErr := once(pattern)
		if found.sample.err != nil && len(found.names) == 0 {
			found.names = []string{function}
		}
		all.names, err = append(all.names, found.names...), errors.Join(err, runErr)
	}
	return all, err
}

// listFunctions lists benchmarks without running any, and so without their sub-benchmarks.
func (s *Side) listFunctions(ctx context.Context, p *program) ([]string, error) {
	w := s.workspace
	if !w.harness.List.Nested {
		return s.listNames(ctx, p, w.filter)
	}
	functions, _, _ := cutLevel(w.options.Bench)
	return s.listNames(ctx, p, regexp.MustCompile(functions))
}

// cutLevel splits a -bench pattern at its first slash that stands outside brackets, as go test does.
func cutLevel(pattern string) (first, rest string, found bool) {
	for i := range len(pattern) {
		if pattern[i] != '/' {
			continue
		}
		if _, err := regexp.Compile(pattern[:i]); err == nil {
			return pattern[:i], pattern[i+1:], true
		}
	}
	return pattern, "", false
}

func exactly(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }

// pattern selects one benchmark.
func (l Listing) pattern(name string) string {
	if l.Nested {
		return strings.ReplaceAll(exactly(name), "/", "$/^")
	}
	return exactly(name)
}

func caseNames(records []schemas.Record) []string {
	names := make([]string, len(records))
	for i := range records {
		names[i] = records[i].Case
	}
	return distinct(names)
}

// distinct drops repeats and keeps the order.
func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	})
}
