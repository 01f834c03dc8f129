package measure

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// Target is one --target. Its methods are safe to call from any goroutine.
type Target struct {
	Label string
	// Spec is an engine, a URL or a command line, as typed. It may hold a password.
	Spec string
	// Run is the run's id, the same when it is resumed. It is set before any stage opens.
	Run string
	// Model, if a suite sets it, is named on each of the target's records.
	Model string

	say      func(string)
	mu       sync.Mutex
	info     schemas.Target
	findings []schemas.Finding
}

// ParseTargets reads [LABEL=]SPEC arguments. A default label is an engine's
// name, a URL's scheme or a command's program, numbered where it repeats.
func ParseTargets(args []string) ([]*Target, error) {
	targets := make([]*Target, len(args))
	taken := map[string]bool{}
	for i, arg := range args {
		targets[i] = &Target{Spec: arg}
		if label, spec, found := strings.Cut(arg, "="); found && isLabel(label) {
			if taken[label] {
				return nil, fmt.Errorf("two targets are labelled %q: give each its own label", label)
			}
			targets[i], taken[label] = &Target{Label: label, Spec: spec}, true
			if scrub.Name(label) != label {
				return nil, fmt.Errorf("the label of target %d holds the value of a secret variable, and runs get published: choose another", i+1)
			}
		}
		if strings.TrimSpace(targets[i].Spec) == "" {
			return nil, fmt.Errorf("target %d is empty: write it as [LABEL=]SPEC", i+1)
		}
	}
	for _, target := range targets {
		base := defaultLabel(target.Spec)
		for n, label := 2, base; target.Label == ""; n, label = n+1, fmt.Sprintf("%s-%d", base, n) {
			if !taken[label] {
				target.Label, taken[label] = label, true
			}
		}
	}
	return targets, nil
}

func isLabel(text string) bool {
	return text != "" && len(text) <= 100 && !strings.ContainsAny(text, " \t\n:/\\'\"$`;&|<>(){}")
}

func defaultLabel(spec string) string {
	word := strings.Fields(spec)[0]
	if kind, _, found := strings.Cut(word, ":"); found && len(kind) > 1 && isLabel(kind) { // one letter is a drive
		word = kind
	}
	word = path.Base(strings.ReplaceAll(strings.Trim(word, `'"`), `\`, "/"))
	if !isLabel(word) || scrub.Text(word) != word {
		return "target"
	}
	return word
}

// Describe lets a suite fill in what the manifest says of the target. The maps are not nil.
func (t *Target) Describe(edit func(info *schemas.Target)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.info.Settings == nil {
		t.info.Settings = map[string]string{}
	}
	if t.info.Facts == nil {
		t.info.Facts = map[string]string{}
	}
	edit(&t.info)
}

// Report adds a validity finding about the target. Repeats are dropped.
func (t *Target) Report(finding schemas.Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	finding.Target, finding.Message = t.Label, scrub.Text(t.clean(finding.Message))
	t.findings = addFindings(t.findings, finding)
}

// ReportShared adds a finding that concerns several targets, and so blames none.
func (t *Target) ReportShared(finding schemas.Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.findings = addFindings(t.findings, finding)
}

// Say shows a line about the target above the progress bar, for a step that takes long. It is for use within a step.
func (t *Target) Say(format string, args ...any) {
	if t.say != nil {
		t.say(t.Label + ": " + fmt.Sprintf(format, args...))
	}
}

func (t *Target) snapshot() (schemas.Target, []schemas.Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	info := t.info
	info.Label, info.Settings, info.Facts = t.Label, maps.Clone(info.Settings), maps.Clone(info.Facts)
	return info, slices.Clone(t.findings)
}

// maxReason keeps a server's page of errors from being stored once per metric.
const maxReason = 600

// clean shortens a message, and takes out the target's host, user and password, which the store would keep if they are ordinary words.
func (t *Target) clean(message string) string {
	var private []string
	if address, err := url.Parse(t.Spec); err == nil && address.Host != "" {
		password, _ := address.User.Password()
		private = []string{password, address.Hostname(), address.User.Username()}
	}
	message = scrub.Without(message, private...)
	if len(message) > maxReason {
		// Cut between words, lest the start of a secret pass for a word.
		message = message[:strings.LastIndexAny(message[:maxReason], " \n")+1] + "…"
	}
	return message
}

func addFindings(list []schemas.Finding, findings ...schemas.Finding) []schemas.Finding {
	for _, finding := range findings {
		if !slices.Contains(list, finding) {
			list = append(list, finding)
		}
	}
	return list
}
