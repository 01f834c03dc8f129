package engine

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

// TestBuiltInRecipes finds what would otherwise show only when an engine is started.
func TestBuiltInRecipes(t *testing.T) {
	recipes, err := Recipes("")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range recipes {
		t.Run(r.Name, func(t *testing.T) {
			if r.Title == "" || len(r.Suites) == 0 || r.Facts["licence"] == "" {
				t.Error("it lacks a title, a suite or a licence")
			}
			if r.Managed() && r.Start.Stdio == (r.Start.URL != "") || !slices.Contains([]string{"", "TERM", "INT"}, r.Start.StopSignal) {
				t.Error("it needs either stdio or a URL, and a known stop signal")
			}
			if strings.HasSuffix(r.Compose.Image, ":latest") || r.Compose.Image != "" && !strings.Contains(r.Compose.Image, ":") {
				t.Error("its image is not pinned")
			}
			if err := checkReferences(r); err != nil {
				t.Error(err)
			}
		})
	}
}

func checkReferences(r *Recipe) error {
	site, _ := newWorkshop(r, "install") // A missing JDK does not matter here.
	files := slices.Clone(r.Start.Files)
	for _, step := range r.Install {
		files = append(files, step.Files...)
		if _, err := site.vars.expandAll(slices.Concat(step.Conda, step.NPM, step.Pip, step.Maven, step.Debian, step.Run)); err != nil {
			return err
		}
	}
	for _, name := range files {
		if _, err := fs.Stat(r.files, name); err != nil {
			return err
		}
	}
	in := &Instance{recipe: r, site: site}
	if err := in.resolve(); err != nil {
		return err
	}
	texts := slices.Clone(r.Start.Command)
	for _, setup := range r.Setup {
		texts = slices.Concat(texts, setup.Run, setup.StdinFiles, []string{setup.Stdin})
	}
	for _, text := range (vars{}).with(r.Start.Env).with(r.Start.Templates) {
		texts = append(texts, text)
	}
	_, err := in.arguments(texts)
	return err
}

func TestSpecs(t *testing.T) {
	if spec, err := ParseSpec("neo4j@2026.08.1"); err != nil || spec.URL() != nil || spec.String() != "neo4j@2026.08.1" {
		t.Errorf("got %v, %v", spec, err)
	}
	spec, err := ParseSpec("postgres://me:p%2Fw@db.example:5/x?password=a@b")
	if err != nil || spec.URL().User.String() != "me:p%2Fw" || spec.String() != "postgres://db.example:5" {
		t.Errorf("got %v, %v", spec, err)
	}
	for _, bad := range []string{
		"", "neo4j@", "neo4j@-x", "neo4j@1 2", "localhost:6379", "falkor://",
		"bolt://me:4711?=x@db.example", "bolt://me:4711/?a=b@db.example", "bolt://me:a@b?c=d@db.example",
	} {
		if _, err := ParseSpec(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestSpecsNeverPrintPasswords(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`(4711|hunter)[/?#%@:= a]{0,3}(4711|hunter)`).Draw(t, "password")
		text := rapid.SampledFrom([]string{"bolt://", "bolt:/", ""}).Draw(t, "scheme") + "me:" + password + "@db.example:7687"
		spec, err := ParseSpec(text)
		if printed := fmt.Sprintf("%v %+v %v", spec, spec, err); strings.Contains(printed, "4711") || strings.Contains(printed, "hunter") {
			t.Fatalf("printed %s", printed)
		}
	})
}
