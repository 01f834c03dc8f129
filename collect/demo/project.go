package demo

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A project is one version of the toy library that the demo measures: it parses, sorts and encodes a list of numbers.
type project struct {
	parse   func(line string) []int
	line    string
	numbers []int
}

func newProject(tidied bool) *project {
	random := rand.New(rand.NewPCG(1, 2))
	p := &project{parse: parseInPlace}
	if tidied {
		p.parse = parseByFields
	}
	fields := make([]string, 200)
	for i := range fields {
		p.numbers = append(p.numbers, random.IntN(1_000_000))
		fields[i] = strconv.Itoa(p.numbers[i])
	}
	p.line = strings.Join(fields, ",")
	return p
}

func parseInPlace(line string) []int {
	numbers := make([]int, 0, strings.Count(line, ",")+1)
	for field := range strings.SplitSeq(line, ",") {
		number, _ := strconv.Atoi(field)
		numbers = append(numbers, number)
	}
	return numbers
}

// parseByFields is the change that looks harmless: it also allows spaces, and makes two passes and a list of strings.
func parseByFields(line string) (numbers []int) {
	for _, field := range strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == ' ' }) {
		number, _ := strconv.Atoi(field)
		numbers = append(numbers, number)
	}
	return numbers
}

// benchmarks each do one operation, and return the size of its result so that it cannot be optimised away.
var benchmarks = []struct {
	name string
	run  func(*project) int
}{
	{"Parse", func(p *project) int { return len(p.parse(p.line)) }},
	{"Sort", func(p *project) int { return len(slices.Sorted(slices.Values(p.numbers))) }},
	{"Encode", func(p *project) int { text, _ := json.Marshal(p.numbers); return len(text) }},
}

// Close makes a project a session.
func (*project) Close() error { return nil }
