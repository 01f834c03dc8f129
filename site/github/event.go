package github

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// Event is what set a job off.
type Event struct {
	// Base is what a pull request or a merge queue's group would be merged into, as git names it. Other events have none.
	Base        string
	BaseBranch  string
	PullRequest int
	// Queued is the pull request at the head of a merge queue's group.
	Queued          int
	OnDefaultBranch bool
	Tag             string
}

// payload is what is used of the event's file.
type payload struct {
	PullRequest struct {
		Number int `json:"number"`
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	Run Head `json:"workflow_run"`
}

// payload is empty outside a job.
func (j Job) payload() (p payload) {
	data, _ := os.ReadFile(j.Getenv("GITHUB_EVENT_PATH"))
	_ = json.Unmarshal(data, &p)
	return p
}

// Event describes the job's event.
func (j Job) Event() Event {
	p, ref := j.payload(), j.Getenv("GITHUB_REF")
	if branch := j.Getenv("GITHUB_BASE_REF"); branch != "" {
		number, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(ref, "refs/pull/"), "/merge"))
		return Event{Base: "origin/" + branch, BaseBranch: branch, PullRequest: cmp.Or(p.PullRequest.Number, number)}
	}
	// A merge queue's job has no GITHUB_BASE_REF.
	if p.MergeGroup.BaseSHA != "" {
		event := Event{Base: p.MergeGroup.BaseSHA, BaseBranch: strings.TrimPrefix(p.MergeGroup.BaseRef, "refs/heads/")}
		_, _ = fmt.Sscanf(path.Base(ref), "pr-%d-", &event.Queued)
		return event
	}
	if tag, isTag := strings.CutPrefix(ref, "refs/tags/"); isTag {
		return Event{Tag: tag}
	}
	// A scheduled job's event names no repository, and runs only on the default branch.
	return Event{OnDefaultBranch: p.Repository.DefaultBranch == "" || ref == "refs/heads/"+p.Repository.DefaultBranch}
}

// TriggeringHead returns the head of the workflow that set off a workflow_run
// job. It comes from GitHub, so a fork cannot choose where the comment goes.
func (j Job) TriggeringHead() (head Head, found bool) {
	head = j.payload().Run
	return head, head.SHA != ""
}
