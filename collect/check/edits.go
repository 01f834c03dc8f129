package check

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"benchpub/schemas"
)

// The codes of a check's findings.
const (
	// BenchmarkChanged says that a case's own source differs between the sides.
	BenchmarkChanged = "benchmark_changed"
	// DependenciesChanged says that the sides ask for different dependencies, and ran with the same.
	DependenciesChanged = "dependencies_changed"
	// ReleasedCopy says that benchmarks depend on a published version of one of the project's own packages.
	ReleasedCopy = "released_copy"
)

// findings tells where a difference in time may not be the doing of the code under test.
func (c *comparison) findings() (findings []schemas.Finding) {
	if c.base == nil {
		return nil
	}
	var edited []string
	for _, b := range c.measured() {
		if len(b.live) == 2 && c.isEdited(b) {
			edited = append(edited, b.name)
		}
	}
	for _, name := range distinct(edited) {
		message := "The benchmark itself changed, so the two sides may not do the same work."
		findings = append(findings, schemas.Finding{Code: BenchmarkChanged, Case: name, Message: message})
	}
	for _, name := range distinct(slices.Clone(c.head.released)) {
		message := fmt.Sprintf("Some benchmarks use a published version of %s, so they do not measure changes to it.", name)
		findings = append(findings, schemas.Finding{Code: ReleasedCopy, Message: message})
	}
	for _, file := range c.changed {
		if matches(c.harness.Build.Dependencies, file) {
			message := fmt.Sprintf("%s changed, but that was not measured: both sides ran with the dependencies that are installed now.",
				path.Base(file))
			return append(findings, schemas.Finding{Code: DependenciesChanged, Message: message, Severe: true})
		}
	}
	return findings
}

func (c *comparison) isEdited(b *benchmark) bool {
	base, head := c.base.program(b.program), c.head.program(b.program)
	isChanged := func(file string) bool { return c.base.digests[file] != c.head.digests[file] }
	if !slices.ContainsFunc(slices.Concat(base.sources, head.sources), isChanged) {
		return false
	}
	return c.base.definition(base, b.name) != c.head.definition(head, b.name)
}

// definition returns the code of a benchmark: the files that define it, or failing that all of its program's, without
// their other benchmarks and tests. Helpers and inputs beside it count, since it may use them.
func (s *Side) definition(p *program, name string) string {
	sources := p.sources
	// Some harnesses begin a name with its file.
	named := slices.DeleteFunc(slices.Clone(sources), func(file string) bool { return !mentions(name, path.Base(file)) })
	if len(named) > 0 {
		sources = named
	}
	var defining, all strings.Builder
	for _, file := range sources {
		text, _ := os.ReadFile(filepath.Join(s.Root, file))
		code, defines := withoutOthers(string(text), s.workspace.harness.Source.Definition, name)
		all.WriteString(code)
		if defines {
			defining.WriteString(code)
		}
	}
	if defining.Len() > 0 {
		return defining.String()
	}
	return all.String()
}

// withoutOthers cuts from a file the definitions that name does not mention, and all that cannot change what runs.
func withoutOthers(text string, definition *regexp.Regexp, name string) (code string, defines bool) {
	var kept strings.Builder
	from := 0
	for _, match := range definition.FindAllStringSubmatchIndex(text, -1) {
		if match[0] < from {
			continue
		}
		if mentions(name, text[match[2]:match[3]]) {
			defines = true
			continue
		}
		start, end := block(text, match[0], match[1])
		kept.WriteString(text[from:max(start, from)])
		from = end
	}
	kept.WriteString(text[from:])
	return strings.Join(strings.Fields(inert.ReplaceAllString(kept.String(), "")), " "), defines
}

// inert matches comments on lines of their own, imports, and the lists that register benchmarks.
var inert = regexp.MustCompile(`(?m)^\s*(//.*|#( .*|include.*)?$|/\*(?s:.*?)\*/|(from \S+ )?import \([^)]*\)|(from \S+ )?import .*` +
	`|use [^;]*;|criterion_(group|main)!\([^;]*;)`)

// mentions reports whether part is in name as a whole word or words.
func mentions(name, part string) bool {
	found, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(part)+`(\W|$)`, name)
	return found
}

// block widens a match to its whole definition, as code is formatted in any language: the decorators above it, the
// lines below that are indented further, and those that close it.
func block(text string, matchStart, matchEnd int) (start, end int) {
	start = strings.LastIndexByte(text[:matchStart], '\n') + 1
	depth := indentation(text[start:])
	for above := start; above > 0; {
		above = strings.LastIndexByte(text[:above-1], '\n') + 1
		if indentation(text[above:]) > depth || strings.HasPrefix(text[above+indentation(text[above:]):], ")") {
			continue // within a decorator's arguments, if one turns up
		}
		if !strings.HasPrefix(text[above+indentation(text[above:]):], "@") {
			break
		}
		start = above
	}
	end = strings.LastIndexByte(text[:matchEnd], '\n') + 1
	first := end
	for line := range strings.Lines(text[end:]) {
		code := strings.TrimSpace(line)
		continues := code == "" || indentation(line) > depth || indentation(line) == depth && strings.ContainsAny(code[:1], "{})]")
		if end > first && !continues {
			break
		}
		end += len(line)
	}
	return start, end
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
