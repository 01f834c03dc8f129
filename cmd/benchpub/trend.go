package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/markdown"
	"benchpub/site/text"
	"benchpub/transform/history"
	"benchpub/transform/trend"
)

func trendCommand(a *app) *cobra.Command {
	var options trend.Options
	var published publishedFlags
	var format string
	cmd := &cobra.Command{
		Use:   "trend",
		Short: "Find where the stored history changed",
		Long: `Find the lasting steps in each series of the stored history, with the commits that hold
their cause, and the series that have crept since the last release. Single spikes are ignored.`,
		Example: `  benchpub trend
  benchpub trend --published --min-change 5 --format markdown`,
		Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !(options.MinChangePct > 0) {
				return errors.New("--min-change must be above zero")
			}
			return a.withHistory(cmd.Context(), published, func() error {
				stored, trends, err := a.trends(a.historyDir(), options)
				if err != nil {
					return err
				}
				if len(stored) == 0 {
					return errors.New("there are no stored runs: add some with collect or import, or name their folder with --results")
				}
				return a.writeTrend(&trends.Report, format)
			})
		},
	}
	choiceFlag(cmd, &format, "format", "what to print", "text", "markdown", "json")
	cmd.Flags().StringVar(&options.Branch, "branch", "", "search the history of the branch with this `name` (default: the main one)")
	cmd.Flags().Float64Var(&options.MinChangePct, "min-change", trend.DefaultMinChangePct, "leave out steps under this `percent`")
	published.add(cmd)
	return cmd
}

func (a *app) trends(results string, options trend.Options) ([]*store.Run, *trend.Trends, error) {
	stored, err := a.listRuns(results)
	if err != nil {
		return nil, nil, err
	}
	releases, err := store.Releases(results)
	if err != nil {
		return nil, nil, err
	}
	options.Renames, options.Graph = a.config.Renames, readGraph(history.Commits(stored))
	trends, err := trend.Analyze(stored, options.Since(releases))
	return stored, trends, err
}

func (a *app) writeTrend(report *schemas.Trend, format string) error {
	a.warn(report.Warnings...)
	switch format {
	case "json":
		return writeJSON(a.stdout, report)
	case "markdown":
		_, err := io.WriteString(a.stdout, markdown.Trend(report))
		return err
	}
	return text.Trend(a.stdout, report)
}
