package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/engine"
	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/profile"
	"benchpub/collect/vector/driver"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

const suiteName = "vector"

func fleetSuite() fleet.Suite {
	return fleet.Suite{
		Name: suiteName, Runners: true, OwnNames: []string{driver.ExactName},
		CheckURL: func(address *url.URL) error { return suggest.Check("URL scheme", address.Scheme, driver.Schemes()) },
		Resolve: func(given *measure.Target) (*engine.Recipe, bool, error) {
			return nil, given.Spec == driver.ExactName, nil
		},
		TakesSettings: func(m *fleet.Member) bool { return m.Managed() || m.Attached() },
	}
}

// A target is a SQL server, a library behind a runner, or the exact scan in this process.
type target struct {
	*fleet.Member
	// dialect is the one expected before the engine has been asked.
	dialect *driver.Dialect
	march   string
	// precision and efConstruction are settings of the index, which --set can give to a running server too.
	precision      string
	efConstruction int
	// unbuildable keeps every later step of a stage from repeating a build that failed.
	unbuildable map[*stage]error
}

func (t *target) isRunner() bool { return t.Managed() && t.Recipe.Start.Stdio }

func newTargets(engines *fleet.Fleet, options Options) ([]*target, error) {
	var targets []*target
	var labels []string
	for _, member := range engines.Members {
		t := &target{Member: member, precision: options.Profile.Precision, unbuildable: map[*stage]error{}}
		switch {
		case t.isRunner():
			t.dialect = driver.RunnerDialect(t.Recipe.Name)
		case t.Managed():
			t.dialect, t.march = driver.Lookup(t.Recipe.Name), t.Recipe.Facts["march"]
		case t.Attached():
			t.dialect = driver.Lookup(t.Address().Scheme)
		default:
			t.dialect = driver.Lookup(driver.ExactName)
		}
		t.march = cmp.Or(options.March[t.Label], t.march)
		if err := t.takeIndexSettings(); err != nil {
			return nil, fmt.Errorf("--set, for %s: %w", t.Label, err)
		}
		targets, labels = append(targets, t), append(labels, t.Label)
	}
	return targets, names("target label", labels, new(slices.Collect(maps.Keys(options.March))))
}

// takeIndexSettings leaves the engine's own settings for the fleet.
func (t *target) takeIndexSettings() error {
	for name, value := range t.Settings {
		var err error
		switch name {
		case "precision":
			t.precision, err = value, suggest.Check(name, value, Precisions())
		case "ef_construction":
			t.efConstruction, _ = strconv.Atoi(value)
			err = profile.Within(name, 4, 1000, t.efConstruction)
		default:
			if t.Managed() {
				continue
			}
			err = fmt.Errorf("a running server takes only precision and ef_construction, not %s; write LABEL: before it", name)
		}
		if err != nil {
			return err
		}
		delete(t.Settings, name)
	}
	return nil
}

// indexFor returns a stage's index as this target builds it, or the reason why it cannot.
func (t *target) indexFor(st *stage, d *driver.Dialect) (driver.Index, error) {
	index := st.index
	index.EFConstruction = cmp.Or(index.EFConstruction, t.efConstruction)
	tooLong := t.precision == autoPrecision && index.Dim > d.MaxDim
	index.Half = d.MaxHalfDim > 0 && (t.precision == halfPrecision || tooLong)
	return index, d.Refuses(index)
}

// checkIndexes refuses a target that could build nothing, and reports what else it must do without.
func (t *target) checkIndexes(stages []*stage, d *driver.Dialect) error {
	var refusals []error
	var findings []schemas.Finding
	for _, st := range stages {
		index, err := t.indexFor(st, d)
		switch {
		case err != nil:
			refusals = append(refusals, fmt.Errorf("%s cannot be indexed: %w", st.workload.Name, err))
			if !st.isVariant() {
				message := fmt.Sprintf("%s is left out at M=%d, because %v.", st.workload.Name, index.M, err)
				findings = append(findings, schemas.Finding{Code: "index_refused", Message: message})
			}
		case index.Half && t.precision == autoPrecision:
			findings = append(findings, schemas.Finding{Code: "half_precision", Message: fmt.Sprintf(
				"%s is stored in half precision, because %s indexes at most %d dimensions in single. Answers are still scored against "+
					"the original vectors. Give --precision half to do the same in every engine that can.",
				st.workload.Name, d.Name, d.MaxDim)})
		}
	}
	if len(refusals) == len(stages) {
		return refusals[0]
	}
	for _, finding := range findings {
		t.Report(finding)
	}
	return nil
}

// indexSettings are those of the indexes that the target builds in a pass, apart from the profile's variants.
func (t *target) indexSettings(stages []*stage, d *driver.Dialect) map[string]string {
	values := map[string][]string{}
	for _, st := range stages {
		index, err := t.indexFor(st, d)
		if err != nil || st.isVariant() {
			continue
		}
		for name, value := range d.IndexSettings(index) {
			if !slices.Contains(values[name], value) {
				values[name] = append(values[name], value)
			}
		}
	}
	settings := map[string]string{}
	for name, distinct := range values {
		settings[name] = strings.Join(distinct, " or ")
	}
	return settings
}

// Clean removes the tables that killed runs left on the targets that are URLs.
func Clean(ctx context.Context, request measure.Request, out io.Writer) (err error) {
	engines, err := fleet.New(request, fleetSuite(), fleet.Flags{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	for _, member := range engines.Members {
		if !member.Attached() {
			return fmt.Errorf("target %s is not a URL; for engines that benchpub starts, run benchpub engine clean", member.Label)
		}
		removed, err := driver.Clean(ctx, member.Address())
		if err != nil {
			return fmt.Errorf("target %s: %w", member.Label, err)
		}
		fmt.Fprintf(out, "%s: removed %s\n", member.Label, cmp.Or(strings.Join(removed, ", "), "nothing"))
	}
	return nil
}
