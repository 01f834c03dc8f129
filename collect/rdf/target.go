package rdf

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"benchpub/collect/engine"
	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/rdf/endpoint"
	"benchpub/collect/runner"
	"benchpub/schemas"
)

// fleetSuite says which targets the suite takes.
func fleetSuite() fleet.Suite {
	return fleet.Suite{
		Name: suiteName, Runners: true, Resolve: refuseUnsupported,
		CheckURL: func(at *url.URL) error {
			_, err := endpoint.ParseAddress(at)
			return err
		},
	}
}

// refuseUnsupported gives the reason for each engine that users may look for here.
func refuseUnsupported(given *measure.Target) (*engine.Recipe, bool, error) {
	const remedy = "any engine can be added with a runner of your own, as stdio:COMMAND"
	name, _, _ := strings.Cut(given.Spec, "@")
	switch strings.ToLower(name) {
	case "dotnetrdf":
		return nil, false, errors.New("dotNetRDF is not yet supported; " + remedy)
	case "neo4j", "n10s", "neosemantics":
		return nil, false, errors.New("the rdf suite lacks Neo4j, as its neosemantics plugin is not on Maven Central; " + remedy)
	}
	return nil, false, nil
}

// A target is a library behind a runner, or a server.
type target struct {
	*fleet.Member
	// recurring holds the timeouts and exhausted memory so far, by operation, so that none is waited for twice.
	recurring map[string]error
}

func (t *target) isServer() bool { return t.Attached() || !t.Recipe.Start.Stdio }

// graph is the same when a run is resumed, so that what a crash left on a server is removed.
func (t *target) graph() string {
	return fmt.Sprintf("urn:benchpub:%s:%.4x", t.Run, sha256.Sum256([]byte(t.Label)))
}

// remember notes a failure that would only recur, and returns it.
func (t *target) remember(operation string, err error) error {
	failure, classified := errors.AsType[*measure.Failure](err)
	if classified && (failure.Status == schemas.StatusTimeout || failure.Cause == schemas.CauseOutOfMemory) {
		t.recurring[operation] = &measure.Failure{Status: failure.Status, Cause: failure.Cause, Err: err}
	}
	return err
}

const (
	resultCacheFact = "result_cache"
	unknownCache    = "unknown"
)

func (t *target) describeLibrary(identity runner.Identity) {
	t.Describe(func(info *schemas.Target) {
		info.Engine, info.Version = cmp.Or(identity.Engine, info.Engine), cmp.Or(identity.Version, info.Version)
		maps.Copy(info.Facts, identity.Facts)
	})
	if strings.HasPrefix(t.Spec, fleet.RunnerPrefix) {
		t.declareCache(cmp.Or(identity.Facts[resultCacheFact], unknownCache))
	} else {
		t.declareCache("")
	}
}

func (t *target) describeServer(server *endpoint.Endpoint) {
	dialect := server.Dialect()
	t.declareCache(dialect.ResultCache)
	if t.Managed() {
		return
	}
	t.Describe(func(info *schemas.Target) { info.Groups = []string{"Disk/server"} })
	t.Identify(dialect.Name, server.Version)
	message := "This server was already running, so its cold times follow a new load but not a new process."
	if !t.Sampled() {
		message += " To measure its memory, give --server-pid or --server-cgroup."
	}
	t.Report(schemas.Finding{Code: "not_restarted", Message: message})
}

func (t *target) declareCache(cache string) {
	t.Describe(func(info *schemas.Target) { info.Facts[resultCacheFact] = cmp.Or(cache, "none") })
	if cache == unknownCache {
		t.Report(schemas.Finding{Code: "result_cache_unknown",
			Message: "It is not known whether this engine caches results, so its warm times may be those of a cache."})
	}
}
