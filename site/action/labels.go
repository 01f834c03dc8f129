package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/schemas"
	"benchpub/site/github"
)

// mostMerges bounds the commits whose pull requests are looked up. The runs of earlier ones have stored their own labels.
const mostMerges = "20"

// acceptFlags spells what the labels accept of the pull request that is proposed, or of those merged since base.
func (a *Action) acceptFlags(ctx context.Context, base string) (flags []string) {
	pulls, err := a.pullRequests(ctx, base)
	if err != nil {
		fmt.Fprintf(a.Job.Log, "No labels could be read, so none accepts a regression (%v).\n", err)
	}
	for _, pull := range pulls {
		for _, label := range pull.Labels {
			name, pattern, _ := strings.Cut(label.Name, ":")
			flag := fmt.Sprintf("--accept=%s -- %s (#%d)", cmp.Or(strings.TrimSpace(pattern), "*"), pull.Title, pull.Number)
			if strings.EqualFold(strings.TrimSpace(name), schemas.AcceptTrailer) && !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	return flags
}

func (a *Action) pullRequests(ctx context.Context, base string) (merged []github.PullRequest, _ error) {
	repository := a.Job.Getenv("GITHUB_REPOSITORY")
	if number := cmp.Or(a.event.PullRequest, a.event.Queued); number > 0 {
		pull, err := a.Client.PullRequest(ctx, repository, number)
		return []github.PullRequest{pull}, err
	}
	commits, _ := checkout.Git{Dir: "."}.Run(ctx, "rev-list", "--first-parent", "--max-count="+mostMerges, base+"..HEAD", "--")
	for commit := range strings.FieldsSeq(commits) {
		pulls, err := a.Client.PullRequestsOf(ctx, repository, commit)
		if err != nil {
			return merged, err
		}
		merged = append(merged, slices.DeleteFunc(pulls, func(pull github.PullRequest) bool { return pull.MergedAt == "" })...)
	}
	return merged, nil
}
