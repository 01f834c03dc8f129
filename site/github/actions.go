package github

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/site/markdown"
	"benchpub/site/text"
	"benchpub/site/wording"
	"benchpub/transform/compare"
)

// Head is the code that an earlier workflow ran on.
type Head struct {
	SHA        string `json:"head_sha"`
	Branch     string `json:"head_branch"`
	Repository struct {
		Owner account `json:"owner"`
	} `json:"head_repository"`
}

// Job is a job of GitHub Actions, known through its environment. Outside one, its methods do nothing.
type Job struct {
	Getenv func(string) string
	// Log is where the runner reads commands.
	Log io.Writer
}

// RunURL returns the page that shows the job's summary.
func (j Job) RunURL() string {
	if j.Getenv("GITHUB_RUN_ID") == "" || j.Getenv("GITHUB_SERVER_URL") == "" {
		return ""
	}
	return j.Getenv("GITHUB_SERVER_URL") + "/" + j.Getenv("GITHUB_REPOSITORY") + "/actions/runs/" + j.Getenv("GITHUB_RUN_ID")
}

const (
	// summaryBytes is the limit for one step; over it, the whole summary is lost.
	summaryBytes = 1 << 20
	// mostAnnotations is how many errors GitHub shows for one step.
	mostAnnotations = 10
)

// Report writes an analysis as the job's summary, annotations and step outputs.
func (j Job) Report(a *schemas.Analysis, key, reportURL string) error {
	failing := a.WorstFirst(func(c *schemas.Cell) bool { return c.Effect == schemas.VerdictRegressed })
	names := compare.NamesOf(a)
	for _, c := range failing[:min(len(failing), mostAnnotations)] {
		j.Annotate("error", phrase.Join(" ", names.Of(c), compare.MetricName(c.Metric), wording.Result(c)), names.Sentence(c)+".")
	}
	room := summaryBytes - 1
	if earlier, err := os.Stat(j.Getenv("GITHUB_STEP_SUMMARY")); err == nil {
		room -= int(earlier.Size())
	}
	return errors.Join(
		j.appendTo("GITHUB_STEP_SUMMARY", markdown.Comparison(a, markdown.Options{MaxBytes: max(room, 1), ReportURL: reportURL, Key: key})+"\n"),
		j.Output("verdict", string(a.Verdict)), j.Output("headline", a.Headline), j.Output("regressed", fmt.Sprint(len(failing))),
	)
}

// Annotate shows a message on the job's page. Level is error, warning or notice.
func (j Job) Annotate(level, title, message string) {
	if j.Getenv("GITHUB_ACTIONS") != "" {
		inTitle, inMessage := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C"), strings.NewReplacer("%", "%25")
		fmt.Fprintf(j.Log, "::%s title=%.300s::%.1000s\n",
			level, inTitle.Replace(text.Printable(title)), inMessage.Replace(text.Printable(message)))
	}
}

// Output sets a step output. It is kept to one line, so that a value cannot set another.
func (j Job) Output(name, value string) error {
	return j.appendTo("GITHUB_OUTPUT", name+"="+text.Printable(value)+"\n")
}

func (j Job) appendTo(variable, content string) error {
	if j.Getenv(variable) == "" {
		return nil
	}
	file, err := os.OpenFile(j.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
