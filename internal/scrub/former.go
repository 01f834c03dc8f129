package scrub

import (
	"regexp"
	"strings"

	"benchpub/schemas"
)

// Format version 1 took out only what matched a list of patterns. This file brings its runs under today's rule.

// hyperfineSuite is the one suite whose names were command lines: its cases, or its targets under this one case.
const (
	hyperfineSuite = "hyperfine"
	hyperfineCase  = "command"
)

// UpgradeManifest withholds from a manifest of format version 1 what is now withheld before it reaches one.
func UpgradeManifest(m *schemas.Manifest) {
	m.Repository = Repository(m.Repository)
	for i := range m.Targets {
		if m.Suite == hyperfineSuite {
			m.Targets[i].Label = upgradeLabel(m.Targets[i].Label)
		}
	}
	for i := range m.Findings {
		if finding := &m.Findings[i]; finding.Code == "cleanup_failed" {
			finding.Message = Output(finding.Message)
		}
	}
}

// UpgradeRecord does the same for one of that run's records.
func UpgradeRecord(r *schemas.Record, m *schemas.Manifest) {
	if r.Suite == hyperfineSuite && r.Case != hyperfineCase {
		r.Case = upgradeCommand(r.Case)
	}
	if m.Suite == hyperfineSuite {
		r.Target = upgradeLabel(r.Target)
	}
}

// upgradeLabel treats a label as a command only if it has several words, since the user may have given it.
func upgradeLabel(label string) string {
	if strings.Contains(label, " ") {
		return upgradeCommand(label)
	}
	return label
}

// upgradeCommand puts *** before each marker that may have swallowed a mask of version 1. It is the hash of the masked
// word, which today's marker for the whole word cannot equal, so Successor must let it stand for any marker.
func upgradeCommand(line string) string {
	cleaned := Command(line)
	before := shellWord().FindAllString(line, -1)
	if !formerMark().MatchString(line) || len(before) != len(shellWord().FindAllString(cleaned, -1)) {
		return cleaned
	}
	masks := func(word string) int { return len(formerMark().FindAllString(word, -1)) }
	return shellWord().ReplaceAllStringFunc(cleaned, func(word string) string {
		former := before[0]
		before = before[1:]
		if masks(word) < masks(former) {
			return strings.ReplaceAll(word, markerStart, "***"+markerStart)
		}
		return word
	})
}

var (
	// formerMark matches what version 1 put in place of a host, an e-mail address, a secret or a home folder.
	formerMark = lazy(`\[host\]|\[e-mail\]|\*\*\*(?:\[hidden:[0-9a-f]{8}\])?|~\B|://`)
	// formerSuffix matches the checksum that it put after a k6 metric with a host in its tags.
	formerSuffix = lazy(` #[0-9a-f]{4}$`)
)

// Successor returns a test for the names that a stored name may have today, or nil if that can only be itself.
// "curl https://[host]/search" may be "curl https://[hidden:5c1d09e2]/search".
func Successor(former string) func(name string) bool {
	restored := Name(former)
	if restored == former && !formerMark().MatchString(former) {
		return nil
	}
	former = restored
	if strings.Contains(former, "[host]") {
		former = formerSuffix().ReplaceAllString(former, "")
	}
	var pattern strings.Builder
	end := 0
	for _, at := range formerMark().FindAllStringIndex(former, -1) {
		pattern.WriteString(regexp.QuoteMeta(former[end:at[0]]))
		end = at[1]
		switch mark := former[at[0]:end]; {
		case Withholds(mark):
			pattern.WriteString(`\[hidden:[0-9a-f]{8}\]`)
		case mark == "://":
			pattern.WriteString(`://(?:[^\s/]*@)?`) // the login was dropped without a mark
		case mark == "~":
			pattern.WriteString(`(?:~|(?:\w:)?[\\/]\S+)`) // a home folder may lie anywhere
		default:
			pattern.WriteString(`\S+`)
		}
	}
	expression, err := regexp.Compile("^" + pattern.String() + regexp.QuoteMeta(former[end:]) + "$")
	if err != nil {
		return nil
	}
	return expression.MatchString
}
