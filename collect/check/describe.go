package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/scrub"
	"benchpub/internal/shell"
	"benchpub/schemas"
)

// Describe returns what a run keeps of a check against base. More holds the caller's own flags, each with its value.
func (w *Workspace) Describe(base *Side, cases []schemas.Case, more []string) *schemas.Check {
	o := w.given
	var line []string
	if w.prefix != "" {
		line = append(line, "cd", quote(strings.TrimSuffix(w.prefix, "/")), "&&")
	}
	line = append(line, "benchpub check --base", base.Commit[:12])
	for _, flag := range [][2]string{{"--harness", o.Harness}, {"--benchtime", o.BenchTime}, {"--cpu", strconv.Itoa(o.CPU)}} {
		if flag[1] != "" && flag[1] != "0" {
			line = append(line, flag[:]...)
		}
	}
	if o.Build != "" {
		line = append(line, "--build", quote(scrub.Command(o.Build)))
	}
	for _, flag := range o.BuildFlags {
		line = append(line, "--build-flag="+quote(arguments(flag)))
	}
	for _, file := range o.Share {
		line = append(line, "--share", arguments(quote(file)))
	}
	for pair := range slices.Chunk(more, 2) {
		line = append(line, pair[0], quote(scrub.Value(pair[0], pair[1])))
	}
	if len(o.Command) > 0 {
		line = append(line, "--", describeCommand(o.Command))
	}
	check := &schemas.Check{Harness: w.harness.Name, Reproduce: strings.Join(line, " ")}
	if isMadeOfNames(o.Bench, cases) {
		check.Bench = o.Bench
	}
	return check
}

func describeCommand(command []string) string {
	if isShellLine(command) {
		return quote(scrub.Command(command[0]))
	}
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = quote(word)
	}
	return scrub.Command(strings.Join(words, " "))
}

// arguments cleans words that follow a program's name.
func arguments(words string) string {
	return strings.TrimPrefix(scrub.Command("benchpub "+words), "benchpub ")
}

var (
	plainWord = regexp.MustCompile(`^([\w./=:+@%-]|\{out\})+$`)
	namePart  = regexp.MustCompile(`[\pL\pN]+`)
)

// quote spells a word for the shell, in quotes only where it needs them.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return shell.Quote(word)
}

// isMadeOfNames reports whether a pattern gives away nothing but parts of the benchmarks' names.
func isMadeOfNames(pattern string, cases []schemas.Case) bool {
	for _, part := range namePart.FindAllString(pattern, -1) {
		if !slices.ContainsFunc(cases, func(c schemas.Case) bool { return strings.Contains(scrub.Name(c.Name), part) }) {
			return false
		}
	}
	return true
}
