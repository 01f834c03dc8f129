package main

import (
	"os"

	"github.com/spf13/cobra"

	"benchpub/site/action"
	"benchpub/site/github"
)

const tokenInput = "BENCHPUB_INPUT_TOKEN"

// actionCommand is what action.yml runs. Its inputs are in the environment, so that no shell has to quote them.
func actionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "action",
		Short:  "Run the GitHub Action's job",
		Hidden: true,
		Args:   argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			job := &action.Action{
				Job:    github.Job{Getenv: os.Getenv, Log: a.stdout},
				Inputs: action.ReadInputs(os.Getenv),
				Client: a.githubClient("", os.Getenv(tokenInput)),
				Benchpub: func(args ...string) int {
					return run(args, &app{stdin: a.stdin, stdout: a.stdout, stderr: a.stderr})
				},
			}
			// The benchmarks inherit the environment.
			if err := os.Unsetenv(tokenInput); err != nil {
				return err
			}
			code, err := job.Run(cmd.Context())
			if err != nil || code == 0 {
				return err
			}
			return exitCode(code)
		},
	}
}
