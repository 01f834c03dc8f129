//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
	"benchpub/schemas"
)

// BenchmarkBisect plants a 10% slowdown among 64 commits of a Go project, and counts beside two bursty neighbours how
// often bisect names it, and how often git bisect run does with a threshold halfway. BENCHPUB_TRIALS sets the number of trials.
func BenchmarkBisect(b *testing.B) {
	const commits = 64
	trials, random := trialCount(b), rand.New(rand.NewPCG(19, 0))
	var right, wrong, peerRight float64
	var ours, theirs time.Duration
	for trial := range trials {
		p, cause := sample.New(b, "go"), 1+random.IntN(commits)
		hashes := p.History(commits, cause, 10)
		stop := burstyNeighbours(2)
		result := p.Run("bisect", "--good", hashes[0], "--case", "Checksum", "--format=json")
		start := time.Now()
		peer := gitBisect(b, p, hashes[0])
		ours, theirs = ours+result.Wall, theirs+time.Since(start)
		stop()
		var found schemas.Bisection
		if err := json.Unmarshal([]byte(result.Stdout), &found); err != nil {
			b.Fatalf("%v: %s", err, result.Stderr)
		}
		b.Logf("trial %d: the cause is commit %d; git names %d; %s", trial, cause, slices.Index(hashes, peer), found.Message)
		if found.Commit != nil && *found.Commit == hashes[cause] {
			right++
		} else if found.Commit != nil {
			wrong++
		}
		if peer == hashes[cause] {
			peerRight++
		}
	}
	b.ReportMetric(right, "pinned")
	b.ReportMetric(wrong, "wrong")
	b.ReportMetric(peerRight, "git-pinned")
	b.ReportMetric(float64(trials), "trials")
	b.ReportMetric(ours.Seconds()/float64(trials), "mean-s")
	b.ReportMetric(theirs.Seconds()/float64(trials), "git-mean-s")
}

// gitBisect calls a commit bad when go test, with its defaults, times it 5% above the good one.
func gitBisect(b *testing.B, p *sample.Project, good string) string {
	const measure = `go test -run '^$' -bench Checksum ./... | awk '/^BenchmarkChecksum/ { print $3 }'`
	p.Shell(fmt.Sprintf("git checkout -q %s && %s > ../good && git checkout -q feature", good, measure))
	testkit.WriteFile(b, p.Dir, "../judge.sh", fmt.Sprintf(`%s | awk -v good="$(cat ../good)" '{ exit $1 > 1.05 * good }'`, measure))
	p.Shell("git bisect start feature " + good + " && git bisect run sh ../judge.sh")
	return strings.TrimSpace(p.Shell("git rev-parse refs/bisect/bad").Stdout)
}
