package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"benchpub/collect/check"
	"benchpub/site"
	"benchpub/site/action"
)

// placeholderAction stands for benchpub's own repository, in a build that does not know it.
const placeholderAction = "OWNER/benchpub@main"

// starterPurposes say what each file that init writes is for, by its name.
var starterPurposes = map[string]string{
	"benchmarks.yml": "checks each pull request, publishes a site from each merge, and keeps a copy for each tag",
	"benchpub.toml":  "holds settings, such as the slowdown that is allowed; optional",
	"about.md":       "is the site's About page, for what you measure and how; optional",
}

func initCommand(a *app) *cobra.Command {
	var project action.Project
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a GitHub workflow for this project, a benchpub.toml and a first page",
		Long: `Write .github/workflows/benchmarks.yml for the benchmarks that this project has, a starter
benchpub.toml and content/about.md, and print their paths. A file that is already there is kept.

The workflow gates pull requests, publishes each merge and freezes a site for each tag.`,
		Example: `  benchpub init
  benchpub init --build 'make bench' --command './bench --json {out}'`,
		Args: argumentCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project.Dir = append(args, ".")[0]
			project.Existing = action.Survey(cmd.Context(), project.Dir)
			workflow, err := a.workflow(cmd.Context(), &project)
			if err != nil {
				return err
			}
			written, kept, err := site.Init(project.Dir, workflow)
			for _, path := range kept {
				a.warn(path + " is already there, and was kept")
			}
			for _, path := range written {
				fmt.Fprintln(a.stdout, path)
				fmt.Fprintln(a.stderr, "   ", starterPurposes[filepath.Base(path)])
			}
			if err == nil && len(workflow) > 0 {
				fmt.Fprintln(a.stderr, "Commit these.", strings.Join(project.NextSteps(), "\n"))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&project.Action, "action", ownAction(), "where the workflow takes benchpub from, as `OWNER/NAME@REF`")
	flags.StringVar(&project.Command, "command", "", "a `command` that prints benchmark results, where check finds no harness")
	flags.StringVar(&project.Build, "build", "", "a shell `command` to run on each side first")
	return cmd
}

// workflow returns the workflow and the settings that go with it by their paths, or nothing for a folder that check could not measure.
func (a *app) workflow(ctx context.Context, project *action.Project) (map[string][]byte, error) {
	harnesses, err := check.Detect(ctx, project.Dir)
	if err != nil {
		a.warn("no workflow was written, since this is not a git checkout")
		return nil, nil
	}
	for _, harness := range harnesses {
		project.Harnesses = append(project.Harnesses, harness.Name)
	}
	if len(harnesses) == 0 && project.Command == "" {
		a.warn("no workflow was written, since no benchmarks were found: name the command that runs them with --command")
		return nil, nil
	}
	if project.Action == placeholderAction {
		a.warn("in the workflow, replace " + placeholderAction + " by where you keep benchpub's repository, or give that as --action")
	}
	path, text, err := action.Workflow(ctx, *project)
	if err != nil {
		return nil, err
	}
	settings, err := project.Existing.Settings()
	return map[string][]byte{path: text, filepath.Join(project.Dir, "benchpub.toml"): settings}, err
}

// ownAction names this build as an action, if it is a release's.
func ownAction() string {
	if repository == "" || !regexp.MustCompile(`^v[\d.]+$`).MatchString(version) {
		return placeholderAction
	}
	return repository + "@" + version
}
