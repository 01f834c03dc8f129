package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"benchpub/schemas"
)

const (
	// targetPlaceholder stands for the target's label.
	targetPlaceholder = "target"
	// maxPoints bounds the parameter sets of one run.
	maxPoints = 1000
)

// A sweep is one parameter's values.
type sweep struct {
	name   string
	values []string
}

// A point is one value of each parameter.
type point []binding

type binding struct{ name, value string }

// parseSweeps reads the --param flags, and checks that one of the lines uses each.
func parseSweeps(flags, lines []string) ([]sweep, error) {
	var sweeps []sweep
	points := 1
	for _, flag := range flags {
		s, err := parseSweep(flag)
		if err != nil {
			return nil, fmt.Errorf("--param %s: %w", s.name, err)
		}
		if s.name == targetPlaceholder || slices.ContainsFunc(sweeps, func(other sweep) bool { return other.name == s.name }) {
			return nil, fmt.Errorf("--param %s: that name is taken", s.name)
		}
		if !slices.ContainsFunc(lines, func(line string) bool { return substitute(line, point{{s.name, ""}}) != line }) {
			return nil, fmt.Errorf("--param %s: no command or hook has {%[1]s} in it", s.name)
		}
		points *= len(s.values)
		if points > maxPoints {
			return nil, fmt.Errorf("--param %s: a run takes at most %d parameter sets", s.name, maxPoints)
		}
		sweeps = append(sweeps, s)
	}
	return sweeps, nil
}

func parseSweep(flag string) (sweep, error) {
	name, list, _ := strings.Cut(flag, "=")
	s := sweep{name: name}
	if name == "" || list == "" || strings.ContainsAny(name, "{} ") {
		return s, errors.New("write it as NAME=A,B,C or NAME=FROM..TO")
	}
	for item := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(item, "..")
		first, firstErr := strconv.ParseInt(from, 10, 32)
		last, lastErr := strconv.ParseInt(to, 10, 32)
		if firstErr != nil || lastErr != nil {
			s.values = append(s.values, item)
			continue
		}
		if first > last || last-first >= maxPoints {
			return s, fmt.Errorf("the range %s must go upwards, over at most %d values", item, maxPoints)
		}
		for n := first; n <= last; n++ {
			s.values = append(s.values, strconv.FormatInt(n, 10))
		}
	}
	seen := map[any]bool{}
	for _, value := range s.values {
		if seen[schemas.Scalar(value)] {
			return s, fmt.Errorf("the value %q is given twice", value)
		}
		seen[schemas.Scalar(value)] = true
	}
	return s, nil
}

func (s sweep) numeric() bool {
	return !slices.ContainsFunc(s.values, func(value string) bool { return schemas.Scalar(value) == any(value) })
}

// combine lists every combination of values; without sweeps, the one empty point.
func combine(sweeps []sweep) []point {
	points := []point{nil}
	for _, s := range sweeps {
		var longer []point
		for _, p := range points {
			for _, value := range s.values {
				longer = append(longer, append(slices.Clone(p), binding{s.name, value}))
			}
		}
		points = longer
	}
	return points
}

func (p point) params() (params schemas.Params) {
	for _, b := range p {
		params = params.With(b.name, schemas.Scalar(b.value))
	}
	return params
}

// cut takes a placeholder off the start of text.
func (p point) cut(text string) (value, rest string, found bool) {
	for _, b := range p {
		if rest, found := strings.CutPrefix(text, "{"+b.name+"}"); found {
			return b.value, rest, true
		}
	}
	return "", text, false
}
