package js

import (
	"strings"

	"benchpub/collect/importer/draft"
)

type denoFile struct {
	// Version is absent from older files, whose layout is the same.
	Version any    `json:"version"`
	Runtime string `json:"runtime"`
	CPU     string `json:"cpu"`
	Benches []struct {
		Origin  string `json:"origin"`
		Group   string `json:"group"`
		Name    string `json:"name"`
		Results []struct {
			OK struct {
				Calls draft.Number `json:"n"`
				Mean  draft.Number `json:"avg"`
			} `json:"ok"`
			Failed *struct {
				Message string `json:"message"`
			} `json:"failed"`
		} `json:"results"`
	} `json:"benches"`
}

// ReadDeno reads what deno bench --json prints. It gives a mean and no median.
func ReadDeno(in *draft.Input) error {
	var file denoFile
	if err := in.JSON(&file); err != nil {
		return err
	}
	if version := draft.Text(file.Version); version != "" && version != "1" {
		return in.UnknownLayout("Deno", version)
	}
	var results []result
	for _, b := range file.Benches {
		for _, outcome := range b.Results {
			r := inFile(b.Origin, b.Group, b.Name)
			r.time, r.calls = outcome.OK.Mean, outcome.OK.Calls
			if outcome.Failed != nil {
				r = r.failed(outcome.Failed.Message)
			}
			results = append(results, r)
		}
	}
	run := in.NewRun("deno")
	runtime, platform, _ := strings.Cut(file.Runtime, " ")
	run.Host = hostOf(file.CPU, platform)
	run.Fact("runtime", runtime)
	addResults(run, "ns", results)
	return nil
}
