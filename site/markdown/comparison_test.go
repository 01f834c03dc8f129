package markdown

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
	"benchpub/internal/testkit/simulate"
	"benchpub/schemas"
	"benchpub/transform/compare"
)

// asGitHubWould renders Markdown with its HTML kept.
func asGitHubWould(text string) string {
	var out bytes.Buffer
	_ = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe())).Convert([]byte(text), &out)
	return out.String()
}

func TestEscapedTextShowsAsItself(t *testing.T) {
	pieces := []string{"a", "1", " ", "\n", "|", "<b>", "`", "@octocat", "#12", "*", "_", "[x](y)", "!", "\\", "&amp;", "~~", "-", "+", ".", ")", "=", ">", "https://example.com", "www.example.com", ":fire:", "$", "é"}
	code, tags := regexp.MustCompile(`<code>[^<]*</code>`), regexp.MustCompile(`</?code>`)
	reference := regexp.MustCompile(`[@#]\w`)
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
		want := strings.Join(strings.Fields(text), " ")
		if want == "" {
			return
		}
		for form, around := range map[string][2]string{"%": {"<p>", "</p>"}, "- %": {"<li>", "</li>"}, "|h|\n|-|\n| % |": {"<td>", "</td>"}, "<details><summary>%</summary>": {"<summary>", "</summary>"}} {
			_, shown, _ := strings.Cut(asGitHubWould(strings.Replace(form, "%", Escape(text), 1)), around[0])
			shown, _, _ = strings.Cut(shown, around[1])
			plain := tags.ReplaceAllString(shown, "")
			if strings.Contains(plain, "<") || html.UnescapeString(plain) != want || reference.MatchString(html.UnescapeString(code.ReplaceAllString(shown, ""))) {
				t.Fatalf("in %q, %q shows as %q", form, text, shown)
			}
		}
	})
}

func slowEveryTenth(t *testing.T, cells int) *schemas.Analysis {
	t.Helper()
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.005, Factor: func(cell int) float64 {
		if cell%10 == 9 {
			return 1.5 + float64(cell)/10
		}
		return 1
	}}
	a, err := compare.Targets(m.Interleaved(cells, 10, nil), compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestComparisonFitsAndKeepsTheWorst(t *testing.T) {
	a := slowEveryTenth(t, 3000)
	for _, limit := range []int{0, 2000, 10_000} {
		text := Comparison(a, Options{MaxBytes: limit})
		if len(text) > MaxBytes || limit > 0 && len(text) > limit || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("limit %d: %d bytes, or a section is left open", limit, len(text))
		}
		if !strings.Contains(text, "| case2999 |") || !strings.Contains(text, "left out") || strings.Contains(text, "| case0 |") {
			t.Errorf("limit %d: the wrong things were kept:\n%.3000s", limit, text)
		}
	}
	if text := Comparison(slowEveryTenth(t, 30), Options{}); strings.Contains(text, "left out") || strings.Count(text, "\n| case") != 30 {
		t.Errorf("a small report is not whole:\n%s", text)
	}
}

func TestAPassIsOneLineAndOneFold(t *testing.T) {
	a := slowEveryTenth(t, 9)
	a.Key, a.Warnings = "linux", []string{"the machine was busy"}
	open, folded, _ := strings.Cut(Comparison(a, Options{}), "<details>")
	line := regexp.MustCompile(`^🟢 \*\*Benchmarks \(linux\): pass\.\*\* No regression in 9 benchmarks\. A slowdown of 1\d% would have been found\.\n\n$`)
	if !line.MatchString(open) || strings.Contains(folded, "<details>") || !strings.Contains(folded, "busy") || len(folded) > 1500 {
		t.Errorf("%s<details>%s", open, folded)
	}
}

func TestBenchmarksThatWereNotMeasuredGetNoRow(t *testing.T) {
	a := slowEveryTenth(t, 14)
	a.Cells[0].ReasonCode = schemas.ReasonIdentical
	text := Comparison(a, Options{})
	if strings.Contains(text, "| "+a.Cells[0].Case+" |") || strings.Count(text, "\n| case") != 13 {
		t.Error(text)
	}
}

func TestAFailureShowsOnlyWhatMatters(t *testing.T) {
	a := slowEveryTenth(t, 14)
	a.Reproduce = "benchpub check --base 1a2b3c"
	open, folded, _ := strings.Cut(Comparison(a, Options{Key: "linux"}), "<details>")
	start := regexp.MustCompile(`^### 🔴 Benchmarks \(linux\): regressed\n\ncase9 is 1\d\d% slower \(.+ → .+\)\. The other 13 benchmarks did not change\.\n`)
	if !start.MatchString(open) || strings.Count(open, "\n| case") != 1 || !strings.Contains(open, a.Reproduce) {
		t.Error(open)
	}
	if word := regexp.MustCompile(`(?i)\b(cells?|guard|advisory|inconclusive|divergence|context)\b`).FindString(open + folded); word != "" {
		t.Errorf("%q needs the manual:\n%s%s", word, open, folded)
	}
}

func TestAnUntrustedAnalysisStaysText(t *testing.T) {
	evil := strings.Repeat("</details><script>@octocat|\n\n# [x](javascript:y) ", 2000)
	side := schemas.Side{Label: evil, Note: evil, Targets: []schemas.Target{{Label: evil, Version: evil}, {}}}
	cell := schemas.Cell{Case: evil, Metric: evil, Unit: evil, Reason: evil, CandidateTarget: evil, Params: schemas.Params{}.With(evil, evil),
		Verdict: schemas.CellVerdict(evil), Method: schemas.Method(evil), Effect: schemas.VerdictRegressed, Candidate: new(1.0), DeltaPct: new(1e308),
		Guard: &schemas.Guard{Floor: 1, Points: new(1.0)}, CandidateSpread: schemas.Spread{N: 2, Stddev: 1}}
	context := cell
	context.Context = true
	text := Comparison(&schemas.Analysis{
		Verdict: schemas.Verdict(evil), Headline: evil, Key: evil, Reproduce: evil, Baseline: side, Candidate: side, Warnings: []string{evil}, Cells: []schemas.Cell{cell, context},
		Gate:     schemas.Gate{BudgetProfile: evil, Thresholds: []schemas.Threshold{{Scope: evil, Min: evil}}},
		Geomeans: []schemas.Geomean{{Metric: evil, Unit: evil}}, Cases: []schemas.CaseNote{{Case: evil, Tier: evil, Query: evil}},
	}, Options{ReportURL: "javascript:alert(1)"})
	page := asGitHubWould(text)
	if len(text) > MaxBytes || !strings.Contains(page, "<pre>") || strings.Count(page, "</details>") != 1 || regexp.MustCompile(`<script|<a |<h1|@octocat`).MatchString(text) || regexp.MustCompile(`<script|<a |<h1`).MatchString(page) {
		t.Errorf("%d bytes:\n%.2000s", len(text), text)
	}
}
