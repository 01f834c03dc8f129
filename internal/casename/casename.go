// Package casename knows the parts of benchmarks' names, and matches the patterns with which people name them by hand.
package casename

import (
	"regexp"
	"strings"
)

// scriptFile begins a name of vitest's or Deno's.
var scriptFile = regexp.MustCompile(`^\S+\.[cm]?[jt]sx? > `)

// Brief cuts the file off a name, and off one of pytest's the classes too. Its parameters may hold any text.
func Brief(name string) (test string, found bool) {
	if strings.Contains(name, " > ") { // far cheaper than the pattern
		if file := scriptFile.FindString(name); file != "" {
			return name[len(file):], true
		}
	}
	path, _, _ := strings.Cut(name, "[")
	if !strings.Contains(path, ".py::") {
		return "", false
	}
	return name[strings.LastIndex(path, "::")+len("::"):], true
}

// Matcher returns a test for the benchmarks that a pattern names. The pattern is text with * and ? as wildcards, or a
// regular expression. It must cover whole parts of a name: Parse names BenchmarkParse/large and suite.py::Parse[1], but not ParseAll.
func Matcher(pattern string) func(name string) bool {
	const start, end = `(?:^(?:Benchmark)?|::|[/.]| > )(?:`, `)(?:$|[/\[(]|::| > )`
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	var forms []*regexp.Regexp
	for _, form := range []string{wildcards, pattern} {
		// Compiled alone first, so that it cannot close the brackets around it.
		if _, err := regexp.Compile(form); err == nil && form != "" {
			whole, _ := regexp.Compile(start + form + end)
			forms = append(forms, whole)
		}
	}
	return func(name string) bool {
		for _, form := range forms {
			if form != nil && form.MatchString(name) {
				return true
			}
		}
		return false
	}
}
