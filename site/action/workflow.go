package action

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"

	"benchpub/internal/checkout"
)

var (
	//go:embed workflow.tmpl
	workflowTemplate string
	//go:embed setup.toml
	setupTable []byte
)

// workflowFile is where a project's workflow goes, from the top of its checkout.
const workflowFile = ".github/workflows/benchmarks.yml"

// Project is what a workflow is written for.
type Project struct {
	// Dir is in a git checkout.
	Dir string
	// Harnesses are those that its benchmarks use. Command and Build take their place.
	Harnesses      []string
	Command, Build string
	// Action is benchpub's own repository and version, as a workflow's "uses" names them.
	Action string
	// Existing is what Survey found.
	Existing Existing
}

type workflowJob struct {
	Name  string
	Steps []string
	With  map[string]string
}

// Workflow returns the path and the text of the one workflow that gates, publishes and releases a project.
func Workflow(ctx context.Context, project Project) (file string, text []byte, err error) {
	if !regexp.MustCompile(`^[\w./-]+(@[\w./-]+)?$`).MatchString(project.Action) {
		return "", nil, fmt.Errorf("%q is no action: write it as OWNER/NAME@REF", project.Action)
	}
	git := checkout.Git{Dir: project.Dir}
	up, upErr := git.Run(ctx, "rev-parse", "--show-cdup")
	prefix, prefixErr := git.Run(ctx, "rev-parse", "--show-prefix")
	if err := errors.Join(upErr, prefixErr); err != nil {
		return "", nil, err
	}
	folder := strings.TrimSuffix(prefix, "/")
	jobs, err := project.jobs(ctx, folder)
	if err != nil {
		return "", nil, err
	}
	layout, err := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(workflowTemplate)
	if err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, map[string]any{"Branch": defaultBranch(ctx, git), "Folder": folder, "Action": project.Action, "Jobs": jobs})
	return filepath.Join(project.Dir, up, workflowFile), out.Bytes(), err
}

func defaultBranch(ctx context.Context, git checkout.Git) string {
	remote, _ := git.Run(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	if remote != "" {
		return strings.TrimPrefix(remote, "origin/")
	}
	for _, name := range []string{"main", "master"} {
		if _, err := git.Commit(ctx, name); err == nil {
			return name
		}
	}
	current, _ := git.Run(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	return cmp.Or(current, "main")
}

// jobs gives each harness a job, and so a comment, of its own.
func (p Project) jobs(ctx context.Context, folder string) ([]workflowJob, error) {
	var setups map[string][]struct {
		File  string
		Steps []string
	}
	if err := toml.Unmarshal(setupTable, &setups); err != nil {
		return nil, err
	}
	harnesses := p.Harnesses
	if p.Command != "" {
		harnesses = []string{""}
	}
	var jobs []workflowJob
	for _, harness := range harnesses {
		job := workflowJob{Name: "bench", With: map[string]string{}}
		if len(harnesses) > 1 {
			job.Name, job.With["key"], job.With["check"] = harness, harness, "--harness="+harness
		}
		inputs := map[string]string{
			"command": p.Command, "build": p.Build, "working-directory": folder, "branch": p.Existing.branch(), "history": p.history(),
		}
		for name, value := range inputs {
			if value != "" {
				job.With[name] = value
			}
		}
		for _, setup := range setups[harness] {
			if _, err := os.Stat(filepath.Join(p.Dir, setup.File)); err != nil {
				continue
			}
			job.Steps = setup.Steps
			break
		}
		var err error
		switch harness {
		case "pytest":
			job.Steps, err = fillPythonSteps(p.Dir, job.Steps)
		case "vitest":
			job.Steps, err = nodeSteps(ctx, p.Dir, folder)
		}
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}
