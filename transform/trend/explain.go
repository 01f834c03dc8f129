package trend

import (
	"regexp"
	"strings"

	"benchpub/internal/shell"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/compare"
	"benchpub/transform/history"
)

// explain marks the steps for the worse that were accepted, and gives each other one the command that finds its commit.
func (t *Trends) explain() {
	byID := make(map[string]*store.Run, len(t.Runs))
	for _, run := range t.Runs {
		byID[run.Manifest.ID] = run
	}
	acceptors := map[[2]string]func(*schemas.Cell) (string, bool){}
	for _, s := range t.Series {
		for i := range s.Changes {
			change := &s.Changes[i]
			if change.Verdict != schemas.CellRegressed {
				continue
			}
			run, previous := byID[change.Run], t.history.Commit(byID[change.PreviousRun])
			pair := [2]string{change.PreviousRun, change.Run}
			if acceptors[pair] == nil {
				acceptors[pair] = compare.Acceptor(t.history.Accepted(previous, run))
			}
			cell := &schemas.Cell{Case: s.Case, Params: s.Params, Metric: s.Metric, Verdict: change.Verdict}
			if reason, accepted := acceptors[pair](cell); accepted {
				change.Verdict, change.Reason = schemas.CellAccepted, reason
			}
			parents := t.history.Graph.Commits[t.history.Commit(run)].Parents
			if isOneCommit := len(parents) == 1 && parents[0] == previous; !isOneCommit && s.Target == history.DefaultTarget {
				change.Bisect = bisectCommand(change, run.Manifest.Check)
			}
		}
	}
}

// bisectCommand is empty for a change whose commits are not known. A check's run also says how its harness was run.
func bisectCommand(change *schemas.Change, check *schemas.Check) string {
	isHash := func(commit string) bool { return commit != "" && strings.Trim(commit, "0123456789abcdef") == "" }
	if !isHash(change.PreviousCommit) || !isHash(change.Commit) || change.PreviousCommit == change.Commit {
		return ""
	}
	line := "benchpub bisect --good " + change.PreviousCommit[:min(len(change.PreviousCommit), 12)] +
		" --bad " + change.Commit[:min(len(change.Commit), 12)] + " --case " + shell.Quote(change.Case)
	if change.Metric != "time" {
		line += " --gated-metric " + shell.Quote(change.Metric)
	}
	if check == nil {
		return line
	}
	parts := regexp.MustCompile(`^(.*)benchpub check --base \w+(.*)$`).FindStringSubmatch(check.Reproduce)
	if parts == nil {
		return line
	}
	flags, command, hasCommand := strings.Cut(parts[2], " -- ")
	verdictFlag := regexp.MustCompile(` --(?:budget|thresholds|budget-profile|gated-metric) (?:'[^']*'|\S+)`)
	line = parts[1] + line + verdictFlag.ReplaceAllString(flags, "")
	if hasCommand {
		line += " -- " + command
	}
	return line
}
