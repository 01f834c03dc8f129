// Package casename matches the patterns with which people name benchmarks by hand.
package casename

import (
	"regexp"
	"strings"
)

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
