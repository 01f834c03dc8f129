package checkout

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"benchpub/schemas"
)

// fromCI reads what the CI service says started the job.
func fromCI(getenv func(string) string) schemas.Origin {
	switch {
	case getenv("GITHUB_SHA") != "" || getenv("GITHUB_ACTIONS") != "":
		return fromGitHub(getenv)
	case getenv("GITLAB_CI") != "":
		return fromGitLab(getenv)
	}
	return schemas.Origin{}
}

// InCI reports whether a CI service started this job for a commit.
func InCI(getenv func(string) string) bool { return fromCI(getenv).Commit != "" }

func fromGitHub(getenv func(string) string) schemas.Origin {
	origin := schemas.Origin{Commit: getenv("GITHUB_SHA"), Branch: getenv("GITHUB_HEAD_REF")}
	if repository := getenv("GITHUB_REPOSITORY"); repository != "" {
		origin.Repository = WebURL(cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + repository)
	}
	ref := getenv("GITHUB_REF")
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && origin.Branch == "" {
		origin.Branch = name
	}
	if rest, ok := strings.CutPrefix(ref, "refs/pull/"); ok {
		number, _, _ := strings.Cut(rest, "/")
		origin.PullRequest, _ = strconv.Atoi(number)
		return origin
	}
	// Under pull_request_target the ref is the base branch, and only the event names the pull request.
	var event struct {
		PullRequest struct {
			Number int `json:"number"`
		} `json:"pull_request"`
	}
	if payload, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil && json.Unmarshal(payload, &event) == nil {
		origin.PullRequest = event.PullRequest.Number
	}
	return origin
}

func fromGitLab(getenv func(string) string) schemas.Origin {
	origin := schemas.Origin{
		Commit:     getenv("CI_COMMIT_SHA"),
		Branch:     cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), getenv("CI_COMMIT_BRANCH")),
		Repository: WebURL(getenv("CI_PROJECT_URL")),
	}
	origin.PullRequest, _ = strconv.Atoi(cmp.Or(getenv("CI_MERGE_REQUEST_IID"), getenv("CI_EXTERNAL_PULL_REQUEST_IID")))
	if stamp, err := time.Parse(time.RFC3339, getenv("CI_COMMIT_TIMESTAMP")); err == nil {
		origin.CommitTime = stamp.UTC()
	}
	return origin
}

// Platform returns the system and architecture of the CI job's runner, and "" outside a job.
func Platform(getenv func(string) string) string {
	system, arch, _ := strings.Cut(getenv("CI_RUNNER_EXECUTABLE_ARCH"), "/")
	return schemas.Host{OS: cmp.Or(getenv("RUNNER_OS"), system), Arch: cmp.Or(getenv("RUNNER_ARCH"), arch)}.Platform()
}
