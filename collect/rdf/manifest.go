package rdf

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/shop"
	"benchpub/collect/rdf/sparql"
	"benchpub/schemas"
)

// manifest describes a run of the named cases, which may repeat.
func (u *suite) manifest(cases []string) (m schemas.Manifest, err error) {
	m = schemas.Manifest{
		Suite: suiteName, Profile: u.options.Profile, Notes: []string{"rdf/asymmetries"},
		Leaderboard: &schemas.Leaderboard{Metrics: []string{timeName}, Toggle: phaseParam, Memory: memoryName},
	}
	if m.Dataset, err = u.describeData(); err != nil {
		return m, err
	}
	if u.datasets[0].graph != nil {
		m.Leaderboard.Tabs = scaleParam
	}
	exercises := u.exercises(u.datasets[0])
	var files, queries []string
	for _, name := range cases {
		if slices.ContainsFunc(m.Cases, func(c schemas.Case) bool { return c.Name == name }) {
			continue
		}
		c := schemas.Case{Name: name, Policy: map[string]string{}}
		if i := slices.IndexFunc(exercises, func(e *exercise) bool { return e.name == name }); i >= 0 {
			c.Query, queries = exercises[i].query.Text, append(queries, name)
			c.Policy["restart"], c.Policy["samples"] = u.options.Restart, strconv.Itoa(u.options.Samples)
			if exercises[i].poll != nil {
				c.Explanation = "A query supplied with the run. Its answers are checked between the engines."
			}
		} else if name != concurrentCase {
			files = append(files, name)
		}
		c.WorkloadHash = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(name+"\n"+c.Query)))
		m.Cases = append(m.Cases, c)
	}
	// No server writes files, so those cases would rank every server below every library.
	if slices.ContainsFunc(u.targets, (*target).isServer) {
		m.Leaderboard.Cases = slices.DeleteFunc(slices.Concat(files, queries), func(name string) bool {
			return name == writeCase(sparql.Turtle) || name == writeCase(sparql.NTriples)
		})
	}
	m.Views, m.Findings = u.views(files, queries), u.findings(queries)
	return m, nil
}

// describeData hashes the content. Of a generated graph that is the smallest scale's, which changes
// with the seed or the generator, so that runs at overlapping scales can be compared.
func (u *suite) describeData() (schemas.Dataset, error) {
	if data := u.datasets[0]; data.graph == nil {
		fingerprint, err := data.fingerprint()
		return schemas.Dataset{Name: data.name, Hash: fingerprint.Digest(),
			Facts: map[string]string{"triples": strconv.Itoa(data.fewest)}}, err
	}
	facts := map[string]string{"seed": strconv.FormatUint(u.seed, 10)}
	for _, data := range u.datasets {
		g := data.graph
		facts[g.Name] = fmt.Sprintf("%d triples: %d customers, %d products, %d orders", g.Triples(), g.Customers, g.Products, g.Orders)
	}
	smallest, err := shop.FindScale(shop.ScaleNames()[0])
	hash := sha256.New()
	if err == nil {
		err = shop.Graph{Seed: u.seed, Scale: smallest}.WriteTurtle(hash)
	}
	return schemas.Dataset{Name: "e-commerce graph", Hash: fmt.Sprintf("sha256:%x", hash.Sum(nil)), Facts: facts}, err
}

func (u *suite) findings(queries []string) (findings []schemas.Finding) {
	if u.options.Restart == RestartRound && len(queries) > 1 {
		findings = append(findings,
			schemas.Finding{Code: "engine_shared", Message: "The queries of a round shared one process (--restart round), " +
				"so a cold time or a peak of memory may owe something to the queries before it. For figures to publish, use --restart query."})
	}
	if u.queries != nil && len(u.targets) == 1 {
		findings = append(findings, schemas.Finding{Code: "answers_unchecked", Message: "With one engine, the answers to these queries " +
			"were checked only against its own earlier ones: add a second --target."})
	}
	return findings
}

func (u *suite) views(files, queries []string) (views []schemas.View) {
	add := func(section string, cases []string, view schemas.View) {
		if len(cases) > 0 {
			views = append(views, schemas.Section(section, cases, view)...)
		}
	}
	bars := func(title, metric string) schemas.View {
		return schemas.View{Kind: schemas.ViewBars, Title: title, Metric: metric, AllCases: true, LogY: metric == timeName}
	}
	add("Time", files, bars("Time to read and write", timeName))
	add("Time", queries, bars("Query time", timeName))
	add("Memory", files, bars("Peak memory while reading and writing", memoryName))
	add("Memory", queries, bars("Peak memory while querying", memoryName))
	if len(u.datasets) > 1 {
		// One reading and one query stand for the rest, whose figures are in the tables.
		typical := slices.DeleteFunc(slices.Concat(files, queries), func(name string) bool {
			return name != readCase(sparql.Turtle) && !strings.HasPrefix(name, "q2_") && u.queries == nil && len(u.options.Cases) == 0
		})
		for _, metric := range [][2]string{{"Time", timeName}, {"Peak memory", memoryName}} {
			add("Growth across scales", typical, schemas.View{
				Kind: schemas.ViewCurve, Title: metric[0] + " by scale", Metric: metric[1], Along: scaleParam, LogX: true, LogY: true,
			})
		}
	}
	if len(u.options.Concurrency) > 0 {
		add("Concurrency", []string{concurrentCase}, schemas.View{
			Kind: schemas.ViewCurve, Title: "Lookups a second", Metric: measure.Throughput().Name, Along: concurrencyParam,
		})
	}
	return views
}
