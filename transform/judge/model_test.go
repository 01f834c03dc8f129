package judge_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/schemas"
	"benchpub/transform/history"
	"benchpub/transform/judge"
	"benchpub/transform/trend"
)

var seeds = flag.Uint64("seeds", 8, "how many random projects the model test makes")

// A job measures some cases. These share names across keys and systems, and split names between two jobs.
type job struct {
	key, system string
	cases       []string
}

var jobs = []job{
	{"", "linux", []string{"a", "b", "c"}},
	{"", "linux", []string{"d", "e"}},
	{"", "windows", []string{"a", "b", "c"}},
	{"race", "linux", []string{"a", "b", "c"}},
}

// delivery is a run as the reference knows it. Its number is also the value of each of its cases.
type delivery struct {
	job
	number              int
	commit, branch, cpu string
	clean               bool
	started             time.Time
}

func (d *delivery) id() string { return fmt.Sprint("run", d.number) }

func (d *delivery) has(of job, name string) bool {
	return d.key == of.key && d.system == of.system && slices.Contains(d.cases, name)
}

// world is a real repository and results folder, and beside them the plain facts from which the reference answers.
type world struct {
	*testing.T
	random  *rand.Rand
	git     checkout.Git
	results string
	now     time.Time

	commits  []string
	parents  map[string][]string
	times    map[string]time.Time
	branchOf map[string]string
	tips     map[string]string
	runs     []*delivery
	numbers  int
}

func (w *world) run(env []string, args ...string) string {
	git := w.git
	git.Env = append(env, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := git.Run(w.Context(), args...)
	if err != nil {
		w.Fatal(err)
	}
	return out
}

// clock reads a clock that is now and then years out.
func (w *world) clock() time.Time {
	w.now = w.now.Add(time.Duration(1+w.random.IntN(180)) * time.Minute)
	if w.random.IntN(12) == 0 {
		return w.now.AddDate([]int{-20, 20}[w.random.IntN(2)], 0, 0)
	}
	return w.now
}

func (w *world) commit(branch string, parents ...string) {
	when, args := w.clock(), []string{"commit-tree", "4b825dc642cb6eb9a060e54bf8d69288fbee4904", "-m", fmt.Sprint(len(w.commits))}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	date := when.Format(time.RFC3339)
	hash := w.run([]string{"GIT_COMMITTER_DATE=" + date, "GIT_AUTHOR_DATE=" + date}, args...)
	w.run(nil, "update-ref", "refs/heads/"+strings.Replace(branch, "side", "side-"+hash, 1), hash)
	w.commits, w.tips[branch] = append(w.commits, hash), hash
	w.parents[hash], w.times[hash], w.branchOf[hash] = parents, when, branch
}

func (w *world) newRun(of job, commit string) (*delivery, *store.Run) {
	w.numbers++
	d := &delivery{job: of, number: 1000 + w.numbers, commit: commit, branch: w.branchOf[commit], clean: true, started: w.clock()}
	if w.times[commit].Year() != w.now.Year() {
		d.started = w.now // one of the two clocks is right
	}
	d.cpu = []string{"Model A", "Model B"}[w.random.IntN(2)]
	host := schemas.Host{CPU: d.cpu, OS: of.system, Arch: "amd64"}
	run := &store.Run{Manifest: schemas.Manifest{
		ID: d.id(), StartedAt: d.started, Status: schemas.RunFinished, Suite: "go", Key: of.key, Machine: host.MachineKey(),
		Origin:  schemas.Origin{Commit: commit, CommitTime: w.times[commit], Branch: d.branch},
		Targets: []schemas.Target{{Label: "default"}}, Shards: []schemas.Shard{{Index: 1, Host: host}},
	}}
	for _, name := range of.cases {
		run.Records = append(run.Records, schemas.Record{
			Suite: "go", Target: "default", Case: name, Metric: "time", Unit: "s", Better: schemas.Lower, Values: schemas.Values{float64(d.number)},
		})
	}
	return d, run
}

func (w *world) measure(of job, commit string) {
	if w.random.IntN(6) == 0 { // a filtered run
		of.cases = []string{of.cases[w.random.IntN(len(of.cases))]}
	}
	d, run := w.newRun(of, commit)
	switch m := &run.Manifest; w.random.IntN(14) {
	case 0:
		m.Dirty, d.clean = true, false
	case 1:
		m.PullRequest, d.clean = 7, false
	case 2:
		m.Commit = commit[:10]
	}
	if _, err := store.Save(w.results, run); err != nil {
		w.Fatal(err)
	}
	w.runs = append(w.runs, d)
}

func (w *world) step() {
	anyCommit, anyJob := w.commits[w.random.IntN(len(w.commits))], jobs[w.random.IntN(len(jobs))]
	switch w.random.IntN(10) {
	case 0, 1, 2, 3:
		w.commit("main", w.tips["main"])
		for _, j := range jobs {
			if w.random.IntN(4) > 0 {
				w.measure(j, w.tips["main"])
			}
		}
	case 4:
		w.commit("side", anyCommit)
		w.measure(anyJob, w.tips["side"])
	case 5:
		if side := w.tips["side"]; side != "" && !w.leadsTo(side, w.tips["main"]) {
			w.commit("main", w.tips["main"], side)
		}
	case 6, 7:
		w.measure(anyJob, anyCommit)
	case 8:
		w.measure(anyJob, w.tips["main"])
	case 9:
		w.prune()
	}
}

func (w *world) open() *history.History {
	runs, err := store.List(w.results)
	if err != nil || len(runs) != len(w.runs) {
		w.Fatalf("%d runs are stored, not %d: %v", len(runs), len(w.runs), err)
	}
	return history.New(runs, w.git.Graph(w.Context(), history.Commits(runs)), nil)
}

// The reference.

func (w *world) leadsTo(ancestor, commit string) bool {
	return slices.Contains(w.lineage(commit, nil), ancestor)
}

// lineage lists a commit after its ancestors, with a merged branch's before those of the branch that took it.
func (w *world) lineage(commit string, listed []string) []string {
	if slices.Contains(listed, commit) {
		return listed
	}
	for _, parent := range slices.Backward(w.parents[commit]) {
		listed = w.lineage(parent, listed)
	}
	return append(listed, commit)
}

// at returns the clean runs of a commit that have a series, the first begun first.
func (w *world) at(commit string, of job, name string) []*delivery {
	runs := slices.DeleteFunc(slices.Clone(w.runs), func(d *delivery) bool { return !d.clean || d.commit != commit || !d.has(of, name) })
	slices.SortFunc(runs, func(a, b *delivery) int { return a.started.Compare(b.started) })
	return runs
}

// nearest returns a series' runs at a commit, or else at its nearest ancestor that has any.
func (w *world) nearest(commit string, of job, name string) []*delivery {
	for _, ancestor := range slices.Backward(w.lineage(commit, nil)) {
		if runs := w.at(ancestor, of, name); len(runs) > 0 {
			return runs
		}
	}
	return nil
}

func (w *world) mainCommits() []string {
	return slices.DeleteFunc(slices.Clone(w.commits), func(commit string) bool { return w.branchOf[commit] != "main" })
}

func (w *world) checkBaseline(h *history.History, base string, of job) {
	d, candidate := w.newRun(of, "")
	j := judge.Judge{History: func() (*history.History, error) { return h, nil }}
	analysis, err := j.Against(judge.Base{Ref: "main", Commit: base}, candidate, w.now)
	if err != nil && !errors.As(err, new(judge.NoBaseline)) {
		w.Fatal(err)
	}
	got, want := map[string]int{}, map[string]int{}
	for i := 0; err == nil && i < len(analysis.Cells); i++ {
		if cell := &analysis.Cells[i]; cell.Baseline != nil {
			got[cell.Case] = int(*cell.Baseline)
		}
	}
	for _, name := range of.cases {
		best := -1
		for _, run := range w.nearest(base, of, name) {
			score := 0
			if run.cpu == d.cpu {
				score += 2
			}
			if len(run.cases) == len(of.cases) {
				score++
			}
			if score >= best {
				best, want[name] = score, run.number
			}
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("the baseline of %v at %.7s is %v, not %v", of, base, got, want)
	}
}

// live follows the manual's rules for a series as of a commit. No job is idle for a month here.
func (w *world) live(commit string, of job, name string) bool {
	lineage := w.lineage(commit, nil)
	var runs []*delivery
	for _, d := range w.runs {
		if d.clean && slices.Contains(lineage, d.commit) {
			runs = append(runs, d)
		}
	}
	// A whole run shows that its cases are one job's.
	names := []string{name}
	if slices.ContainsFunc(runs, func(d *delivery) bool { return d.has(of, name) && len(d.cases) > 1 }) {
		names = of.cases
	}
	var places, sizes, taken []int
	measured := 0
	for _, ancestor := range lineage {
		size := len(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return len(w.at(ancestor, of, other)) == 0 }))
		if len(w.at(ancestor, of, name)) > 0 {
			taken = append(taken, len(sizes))
		}
		if size > 0 {
			places, sizes = append(places, measured), append(sizes, size)
		}
		if slices.ContainsFunc(runs, func(d *delivery) bool { return d.commit == ancestor }) {
			measured++
		}
	}
	if len(taken) == 0 {
		return false
	}
	last, lastPlace := taken[len(taken)-1], places[len(places)-1]
	span, later := last-taken[0]+1, sizes[last+1:]
	removed := span == len(taken) && len(later) > 0 && 2*slices.Max(later) > sizes[last]
	retired := len(places) >= 10 && lastPlace-places[0]+1 == len(places) && measured-lastPlace > 10
	return !removed && !retired && len(later)*len(taken) < 3*span
}

func (w *world) checkRelease(h *history.History, commit string) {
	var want []string
	for _, j := range jobs {
		for _, name := range j.cases {
			if runs := w.nearest(commit, j, name); w.live(commit, j, name) {
				want = append(want, runs[len(runs)-1].id())
			}
		}
	}
	if len(want) == 0 {
		return
	}
	release, err := h.ReleaseAt(commit)
	got := ids(release.Runs)
	slices.Sort(got)
	slices.Sort(want)
	if want = slices.Compact(want); err != nil || !slices.Equal(got, want) {
		w.Errorf("the results as of %.7s are %q (%v), not %q", commit, got, err, want)
	}
}

func (w *world) checkSeries(h *history.History) {
	if !slices.ContainsFunc(w.runs, func(d *delivery) bool { return d.clean && d.branch == "main" }) {
		return // the busiest branch stands in
	}
	series, err := h.Branch("").Series()
	if err != nil {
		w.Fatal(err)
	}
	got, want := map[string][]float64{}, map[string][]float64{}
	for _, s := range series {
		got[s.Key+" "+s.Platform+" "+s.Case] = s.Values
	}
	for _, j := range jobs {
		for _, name := range j.cases {
			key := j.key + " " + j.system + "/amd64 " + name
			for _, commit := range w.mainCommits() {
				runs := w.at(commit, j, name)
				for i, d := range runs {
					// A run that came a day before the next may be a schedule's, and then has a point of its own.
					spaced := i < len(runs)-1 && runs[i+1].started.Sub(d.started) >= 20*time.Hour
					if i == len(runs)-1 || spaced && slices.Contains(got[key], float64(d.number)) {
						want[key] = append(want[key], float64(d.number))
					}
				}
			}
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("the series are\n%v, not\n%v", got, want)
	}
}

// weeks lists the weeks in which each series of the main branch has a run, and its last run.
func (w *world) weeks() map[string]bool {
	weeks := map[string]bool{}
	for _, j := range jobs {
		for _, name := range j.cases {
			last := ""
			for _, commit := range w.mainCommits() {
				for _, d := range w.at(commit, j, name) {
					year, week := d.started.ISOWeek()
					weeks[fmt.Sprint(j.key, j.system, name, year, week)], last = true, d.id()
				}
			}
			weeks[fmt.Sprint(j.key, j.system, name, last)] = true
		}
	}
	return weeks
}

func (w *world) prune() {
	h, cutoff, before := w.open(), w.now.Add(-time.Duration(w.random.IntN(72))*time.Hour), w.weeks()
	trends, err := trend.Analyze(h.Runs, trend.Options{Graph: h.Graph})
	if err != nil || len(h.Runs) == 0 {
		return
	}
	pinned := h.Runs[w.random.IntN(len(h.Runs))].Manifest.ID
	old, err := trends.Thin(cutoff, []string{pinned}, nil)
	if err := errors.Join(err, store.Prune(w.results, old)); err != nil {
		w.Fatal(err)
	}
	w.runs = slices.DeleteFunc(w.runs, func(d *delivery) bool {
		gone := slices.Contains(ids(old), d.id())
		if gone && (d.id() == pinned || !d.started.Before(cutoff)) {
			w.Errorf("%s was pruned, though it is new or pinned", d.id())
		}
		return gone
	})
	if after := w.weeks(); fmt.Sprint(after) != fmt.Sprint(before) {
		w.Errorf("pruning took the series' weeks and last runs from\n%v to\n%v", before, after)
	}
}

func ids(runs []*store.Run) (ids []string) {
	for _, run := range runs {
		ids = append(ids, run.Manifest.ID)
	}
	return ids
}

func TestEveryAnswerAgreesWithAPlainReference(t *testing.T) {
	testkit.Tool(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{
				T: t, random: rand.New(rand.NewPCG(seed, 15)), git: checkout.Git{Dir: t.TempDir()}, results: t.TempDir(),
				now:     time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC),
				parents: map[string][]string{}, times: map[string]time.Time{}, branchOf: map[string]string{}, tips: map[string]string{},
			}
			w.run(nil, "init", "-q", "-b", "main", "--object-format=sha1")
			w.commit("main")
			for round := 0; round < 5 && !t.Failed(); round++ {
				for range 10 {
					w.step()
				}
				h := w.open()
				w.checkSeries(h)
				for _, commit := range w.commits {
					w.checkRelease(h, commit)
					w.checkBaseline(h, commit, jobs[w.random.IntN(len(jobs))])
				}
			}
		})
	}
}
