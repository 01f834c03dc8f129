package js

import (
	"strings"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

type mitataFile struct {
	// Layout lists the groups. A group's name is text, or null or 0 where it has none.
	Layout []struct {
		Name any `json:"name"`
	} `json:"layout"`
	Benchmarks []struct {
		Group draft.Number `json:"group"`
		Runs  []mitataRun  `json:"runs"`
	} `json:"benchmarks"`
	Context struct {
		Now     draft.Number `json:"now"`
		Arch    string       `json:"arch"`
		Runtime string       `json:"runtime"`
		Version string       `json:"version"`
		CPU     struct {
			Name string `json:"name"`
		} `json:"cpu"`
	} `json:"context"`
}

type mitataRun struct {
	Name  string         `json:"name"`
	Args  map[string]any `json:"args"`
	Error any            `json:"error"`
	Stats struct {
		Median draft.Number `json:"p50"`
		Mean   draft.Number `json:"avg"`
		Min    draft.Number `json:"min"`
		Ticks  draft.Number `json:"ticks"`
	} `json:"stats"`
}

// ReadMitata reads what mitata 1 prints under run({format: 'json'}).
func ReadMitata(in *draft.Input) error {
	var file mitataFile
	if err := in.JSON(&file); err != nil {
		return err
	}
	var results []result
	for _, b := range file.Benchmarks {
		var group string
		if b.Group.Int() < int64(len(file.Layout)) {
			group, _ = file.Layout[b.Group.Int()].Name.(string)
		}
		for _, r := range b.Runs {
			results = append(results, r.result(group))
		}
	}
	run, context := in.NewRun("mitata"), file.Context
	run.Manifest.StartedAt = context.Now.Epoch(time.Millisecond)
	run.Host = hostOf(context.CPU.Name, context.Arch)
	run.Fact("runtime", strings.TrimSpace(context.Runtime+" "+context.Version))
	addResults(run, "ns", results)
	return nil
}

func (m mitataRun) result(group string) result {
	r := result{name: joinTitles(group, m.Name), params: draft.Params(m.Args)}
	if m.Error != nil {
		thrown, _ := m.Error.(map[string]any)
		return r.failed(draft.Text(thrown["message"]))
	}
	r.time, r.calls = typical(m.Stats.Median, m.Stats.Mean, m.Stats.Min), m.Stats.Ticks
	return r
}

// hostOf reads a platform such as x64-linux or x86_64-unknown-linux-gnu.
func hostOf(cpu, platform string) schemas.Host {
	host := schemas.Host{CPU: cpu}
	words := strings.Split(platform, "-")
	if len(words) > 1 {
		host.Arch, host.OS = words[0], words[min(2, len(words)-1)]
	}
	return host
}
