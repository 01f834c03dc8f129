package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"benchpub/internal/checkout"
	"benchpub/internal/textfile"
	"benchpub/schemas"
	"benchpub/site/github"
	"benchpub/site/markdown"
)

type commentFlags struct {
	thread         github.Thread
	api, reportURL string
	summaryOnly    bool
}

func commentCommand(a *app) *cobra.Command {
	var f commentFlags
	cmd := &cobra.Command{
		Use:   "comment ANALYSIS",
		Short: "Create or update the pull request's one comment",
		Long: `Create or update the pull request's one comment, from the file that compare --cells wrote
(or - for standard input). The file is only ever data, so it may come from a fork's job.

The token comes from GITHUB_TOKEN or GH_TOKEN. On GitHub Actions the repository and pull request
are found, and the job summary, annotations and step outputs are written too. A read-only token
is reported, and is not a failure.`,
		Example: `  benchpub compare --format json old.txt new.txt | benchpub comment -
  benchpub comment cells.json --repository owner/name --pr 42 --key linux`,
		Args: argumentCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			analysis, err := a.readAnalysis(args[0])
			if err != nil {
				return err
			}
			f.thread.Key = cmp.Or(f.thread.Key, analysis.Key, "default")
			job := github.Job{Getenv: os.Getenv, Log: a.stdout}
			if err := job.Report(analysis, f.thread.Key, f.reportURL); err != nil || f.summaryOnly {
				return err
			}
			return a.comment(cmd.Context(), job, analysis, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.thread.Repository, "repository", "", "the repository, as `OWNER/NAME` (default: GITHUB_REPOSITORY)")
	flags.IntVar(&f.thread.PullRequest, "pr", 0, "the pull request's `number` (default: the job's)")
	flags.StringVar(&f.thread.Key, "key", "", "a `name` that gives this report a comment of its own (default: the run's key)")
	flags.StringVar(&f.thread.Author, "author", "", "the token's `login`, needed only for a GitHub App's, such as my-app[bot]")
	flags.StringVar(&f.reportURL, "report-url", "", "the `address` of the full report (default: the job's summary)")
	flags.StringVar(&f.api, "api-url", "", "the API's `address`, for GitHub Enterprise (default: GITHUB_API_URL, else GitHub's)")
	flags.BoolVar(&f.summaryOnly, "summary-only", false, "write the job summary, annotations and outputs, and no comment")
	// A file in a fork's checkout must not say where the token goes.
	commandLineOnly(cmd, "api-url")
	return cmd
}

func (a *app) readAnalysis(path string) (*schemas.Analysis, error) {
	var data []byte
	var err error
	if path == "-" {
		data, err = textfile.ReadAll(a.stdin, 0)
	} else {
		data, err = textfile.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	if faults := schemas.Validate(schemas.AnalysisSchema, data); faults != nil {
		return nil, fmt.Errorf("%s is not an analysis; write one with benchpub compare --cells FILE: %.300q", path, faults[0].Error())
	}
	analysis := new(schemas.Analysis)
	return analysis, json.Unmarshal(data, analysis)
}

// githubClient speaks to the API at an address or, by default, the job's.
func (a *app) githubClient(api, token string) *github.Client {
	return &github.Client{
		API:   strings.TrimRight(cmp.Or(api, os.Getenv("GITHUB_API_URL"), "https://api.github.com"), "/"),
		Token: strings.TrimSpace(token),
		Wait: func(pause time.Duration, reason error) {
			a.warn(fmt.Sprintf("%v; trying again in %s", reason, pause.Round(time.Second)))
			time.Sleep(pause)
		},
	}
}

func (a *app) comment(ctx context.Context, job github.Job, analysis *schemas.Analysis, f commentFlags) (err error) {
	client := a.githubClient(f.api, cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
	thread := &f.thread
	thread.Repository = cmp.Or(thread.Repository, os.Getenv("GITHUB_REPOSITORY"))
	if client.Token == "" {
		return errors.New("there is no token: set GITHUB_TOKEN")
	}
	if strings.Count(thread.Repository, "/") != 1 || strings.ContainsAny(thread.Repository, "?#%") {
		return errors.New("name the repository with --repository OWNER/NAME")
	}
	if head, found := job.TriggeringHead(); found && thread.PullRequest == 0 {
		if thread.PullRequest, err = client.PullRequestAt(ctx, thread.Repository, head); err != nil {
			return err
		} else if thread.PullRequest == 0 {
			a.warn("no open pull request is still at the commit that was measured, so there is no comment")
			return nil
		}
	}
	thread.PullRequest = cmp.Or(thread.PullRequest, checkout.Describe(".", os.Getenv).PullRequest)
	if thread.PullRequest < 1 {
		return errors.New("this is not a pull request's job: name one with --pr, or use --summary-only")
	}
	options := markdown.Options{
		MaxBytes: markdown.MaxBytes - len(thread.Marker()), ReportURL: cmp.Or(f.reportURL, job.RunURL()), Key: thread.Key,
	}
	comment, err := client.Upsert(ctx, thread, markdown.Comparison(analysis, options))
	if github.IsForbidden(err) {
		message := "the token is read-only, as on a pull request from a fork or without pull-requests: write, " +
			"so the report is in the job summary alone"
		a.warn(fmt.Sprintf("%s (%v)", message, err))
		job.Annotate("notice", "No comment", message)
		return nil
	} else if err != nil {
		return err
	}
	if !strings.EqualFold(comment.User.Login, thread.Author) {
		a.warn(fmt.Sprintf("the comment is by %s: pass that as --author, or each run will add another", comment.User.Login))
	}
	fmt.Fprintln(a.stdout, comment.URL)
	return job.Output("comment-url", comment.URL)
}
