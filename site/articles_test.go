package site

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"benchpub/internal/testkit/fixture"
	"benchpub/site/page"
)

func TestUsersPages(t *testing.T) {
	p := newProject(t, fixture.Run(1, 0, 3, "a", "b"))
	p.page("index.md", "Welcome. See [how](guide/How%20To.md#set-up).")
	p.page("guide/How To.md", "## Set up\n![plan](plan.png) ![far](https://example.com/far.png) <script>alert(1)</script>")
	p.page("guide/plan.png", "an image")
	p.page("early.md", "+++\ntitle = 'Second'\norder = 2\n+++\n```table\ncase = '*_1'\n```\n```chart\n```\n```leaderboard\n```")
	p.page("late.md", "\ufeff---\r\ntitle: First\r\norder: 1\r\n---\r\nText")
	p.page("secret.md", "---\ndraft: true\n---\nUnready")
	files := p.build()
	if !regexp.MustCompile(`>First</a><a href="pages/early.html">Second</a></nav>`).MatchString(files[page.HomePath]) {
		t.Errorf("the navigation is wrong:\n%s", files[page.HomePath])
	}
	contains(t, files[page.HomePath], "Welcome.")
	contains(t, files["pages/early.html"], "<th>case_1", `class="plot`, `class="board"`)
	for name, text := range files {
		if strings.Contains(text, "Unready") || strings.Contains(text, "<script>alert") || name == "pages/early.html" && strings.Contains(text, "<th>case_2") {
			t.Errorf("%s shows what it should not", name)
		}
	}
}

func TestAMistakeInAPageIsPlaced(t *testing.T) {
	for markdown, want := range map[string][]string{
		"---\ntitle: x\n---\n\n```table\ncase = 'case1'\n```": {"about.md:5:", "case_1"},
		"```chart\nmetrik = 'time'\n```":                      {"about.md:1:", "metric"},
		"Text\n\n[gone](abuot.md)":                            {"about.md:3:", "about"},
		"[trends](../trend/index.html)":                       {"about.md:1:", "trends/index.html"},
		"[trends](../trend/)":                                 {"about.md:1:", "trends/index.html"},
		"```trend\nsuite = 'pares'\n```":                      {"about.md:1:", "parse"},
		"![](missing.png)":                                    {"about.md:1:", "missing.png"},
		"---\ntitle: x\n":                                     {"about.md:1:", "closing"},
	} {
		p := newProject(t, nightly(1)...)
		p.page("about.md", markdown)
		_, err := Build(p.Options)
		p.refuses(err, want...)
	}
}

func TestAPageCannotPublishAFileOutsideItsFolder(t *testing.T) {
	p := newProject(t)
	p.write("private.txt", "not for the site")
	p.page("about.md", "[a](../private.txt)")
	_, err := Build(p.Options)
	p.refuses(err, "private.txt")
	if copies, _ := filepath.Glob(filepath.Join(p.Out, "pages", "files", "*")); copies != nil {
		t.Errorf("published %q", copies)
	}
}

func TestLogoAndOverrides(t *testing.T) {
	p := newProject(t)
	p.Config.Site.Logo = p.write("logo.svg", "<svg/>")
	p.Config.Site.Templates = filepath.Dir(p.write("theme/footer.html", `{{define "footer"}}<footer>Ours: {{.Site.Title}}</footer>{{end}}`))
	p.write("theme/own.css", ".ours{color:red}")
	files := p.build()
	contains(t, files[page.HomePath], "Ours: Benchmarks", `src="assets/logo-`)
	contains(t, files[regexp.MustCompile(`assets/[\w-]+\.css`).FindString(files[page.HomePath])], ".ours{")
	p.write("theme/footer.html", `{{define "foter"}}x{{end}}`)
	_, err := Build(p.Options)
	p.refuses(err, "footer.html", "foter", "footer")
}

func TestAnEmbedNamesItsRunAndATrendCanBeEmbedded(t *testing.T) {
	runs := nightly(3)
	p := newProject(t, runs...)
	p.page("about.md", "```table\n```\n```trend\ncase = 'case_1'\n```")
	about := p.build()["pages/about.html"]
	contains(t, about, `href="../`+runPage(runs[2]), "The run of 1 Jan 2026, 02:00 UTC", `"shard":"trends/data/0"`, `href="../trends/case-1--`)
	p.page("about.md", "```trend\ncase = 'case1'\n```")
	_, err := Build(p.Options)
	p.refuses(err, "about.md:1:", "case_1")
}

func TestAReleaseLinksToTheLiveSiteForWhatItLacks(t *testing.T) {
	p := newProject(t, nightly(2)...)
	p.page("about.md", "[trends](../trends/) [runs](../runs/index.html)")
	for name, base := range map[string]string{"v1": "", "v2": "https://example.com/bench"} {
		p.Config.Site.BaseURL = base
		if _, err := Freeze(p.Options, ReleaseOptions{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	files := p.build() // which follows every relative link
	contains(t, files["releases/v1/pages/about.html"], `href="../../../trends/index.html"`, `href="../runs/index.html"`)
	contains(t, files["releases/v2/pages/about.html"], `href="https://example.com/bench/trends/index.html"`)
}
