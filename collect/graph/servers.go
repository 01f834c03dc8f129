package graph

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"benchpub/collect/fleet"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/monitor"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
)

// DefaultGraph is FalkorDB's key when none is named.
const DefaultGraph = "benchpub"

// Servers says how targets are reached, started and filled.
type Servers struct {
	Graph string
	// Generate permits replacing a running server's graph. NoLoad takes it to hold the dataset already.
	Generate, NoLoad bool
	BatchSize        int
	Fleet            fleet.Flags
}

// servers are a run's targets, and the graph that they share.
type servers struct {
	Servers
	fleet    *fleet.Fleet
	log      io.Writer
	monitor  *monitor.Monitor
	subjects []*subject
	// loading has no Data when the servers are measured as they are. social says that its answers can be computed.
	loading driver.Loading
	social  bool
	// temporary lets a running server that lacks the graph be given it for the length of the run.
	temporary bool
	// ballast is never touched, so it takes no memory. It counts as heap, which spaces out
	// the collections of garbage that would otherwise take CPU from every few thousand calls.
	ballast []byte
}

func newServers(request measure.Request, options Servers) (*servers, error) {
	switch {
	case options.Generate && options.NoLoad:
		return nil, errors.New("--generate replaces the graph and --no-load keeps it: give one")
	case options.BatchSize < 1:
		return nil, errors.New("--batch-size must be at least 1")
	}
	engines, err := fleet.New(request, fleet.Suite{Name: suiteName, CheckURL: driver.CheckURL}, options.Fleet)
	if err != nil {
		return nil, err
	}
	f := &servers{Servers: options, fleet: engines, log: request.Log, temporary: options.Graph == "", ballast: make([]byte, 16<<20)}
	f.Graph = cmp.Or(f.Graph, DefaultGraph)
	f.loading.BatchSize = options.BatchSize
	for _, member := range engines.Members {
		if member.Managed() && options.NoLoad {
			err := fmt.Errorf("target %s: --no-load needs the URL of a server that holds the graph; a started one is empty", member.Label)
			return nil, errors.Join(err, engines.Close())
		}
		s := &subject{Member: member, servers: f, references: map[*shape.Shape]*reference{}, lacks: map[*shape.Shape]error{}}
		f.subjects = append(f.subjects, s)
	}
	return f, nil
}

func (f *servers) subjectOf(target *measure.Target) *subject {
	return f.subjects[slices.IndexFunc(f.subjects, func(s *subject) bool { return s.Target == target })]
}

// release stops the engines that we started and leaves the others as promised.
func (f *servers) release() (err error) {
	f.monitor.Close()
	for _, s := range f.subjects {
		if fault := s.release(); fault != nil {
			err = errors.Join(err, fmt.Errorf("target %s: %w", s.Label, fault))
		}
	}
	return errors.Join(err, f.fleet.Close())
}
