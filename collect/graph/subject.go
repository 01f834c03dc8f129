package graph

import (
	"context"
	"errors"
	"fmt"

	"benchpub/collect/engine"
	"benchpub/collect/fleet"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/monitor"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

// A subject is one target through a whole run. It is also that target's session in each stage.
type subject struct {
	*fleet.Member
	*servers

	engine *fleet.Engine
	server *driver.Server
	conns  []driver.Conn
	// died remembers a death that no call noticed.
	died error

	graphState
	// version outlives the connection, to tell when two targets are the same build.
	version    string
	references map[*shape.Shape]*reference
	// lacks holds the answer to whether each shape of a mix can run here.
	lacks map[*shape.Shape]error
	// mixSums are the sums of the answers to each shape of the mixed run, in its first round.
	mixSums []uint64
	// tokens counts the names used so far to defeat the plan cache.
	tokens int
}

// cheapSize is the most nodes, and edges, of a graph that is loaded into a new FalkorDB process for every round.
const cheapSize = 100_000

// restarts reports whether each round gets a new server process, to average out the bias that each has.
// A JVM would start every round cold.
func (s *subject) restarts() bool {
	if !s.Managed() || s.Recipe.Name != shape.FalkorDB {
		return false
	}
	size := s.loading.Data.Census()
	return max(size.Nodes, size.Edges) <= cheapSize
}

func (s *subject) open(ctx context.Context) (*subject, error) {
	if s.died != nil {
		return nil, s.died
	}
	err := s.connect(ctx)
	if err == nil {
		err = s.provideGraph(ctx)
	}
	if err != nil {
		err = s.unreachable(ctx, err)
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// unreachable loses the target for an error, or gives the engine's death if that caused it.
func (s *subject) unreachable(ctx context.Context, err error) error {
	if s.engine != nil {
		if death := s.engine.Alive(ctx); death != nil {
			return death
		}
	}
	return measure.Lost("%w", err)
}

// connect starts the engine if it is ours and not running, and makes a new connection to it.
func (s *subject) connect(ctx context.Context) (err error) {
	s.disconnect()
	if s.engine == nil {
		if s.engine, err = s.Open(ctx, s.launchOptions()); err != nil {
			return err
		}
	}
	if s.server, err = driver.Connect(ctx, s.engine.URL(), s.Graph); err != nil {
		return err
	}
	s.describe()
	s.monitor.Watch(s.Label, probe(s.server, s.engine.Sampler))
	return nil
}

func (s *subject) launchOptions() engine.Options {
	if s.Managed() && s.Recipe.Name == shape.FalkorDB {
		return engine.Options{Settings: map[string]string{"TIMEOUT_MAX": "86400000"}} // without it, writes ignore their timeout
	}
	return engine.Options{}
}

func probe(server *driver.Server, sampler *engine.Sampler) monitor.Probe {
	return func(ctx context.Context, report func(string, float64, ...string)) {
		if sampler != nil {
			now := sampler.Now()
			report("benchpub_server_cpu_seconds_total", now.CPU.Seconds())
			report("benchpub_server_resident_bytes", float64(now.Memory))
		}
		monitor.ReportRedis(server.RedisInfo(ctx, "all"), report)
	}
}

// connections returns that many connections, which later steps reuse.
func (s *subject) connections(ctx context.Context, count int) ([]driver.Conn, error) {
	for len(s.conns) < count {
		conn, err := s.server.Dial(ctx)
		if err != nil {
			return nil, fmt.Errorf("connection %d of %d: %w", len(s.conns)+1, count, err)
		}
		s.conns = append(s.conns, conn)
	}
	return s.conns[:count], nil
}

func (s *subject) hangUp() {
	for _, conn := range s.conns {
		conn.Close()
	}
	s.conns = nil
}

func (s *subject) disconnect() {
	s.hangUp()
	if s.server != nil {
		s.monitor.Watch(s.Label, nil)
		s.server.Close()
		s.server = nil
	}
}

// Alive tells a failed call from a dead server.
func (s *subject) Alive(ctx context.Context) error {
	if s.Managed() {
		return s.engine.Alive(ctx)
	}
	if s.server == nil {
		return s.connect(ctx)
	}
	return s.server.Ping(ctx)
}

// Close ends a session. An engine that does not restart keeps running for the next, unless it ran out of memory.
func (s *subject) Close() error {
	s.disconnect()
	if !s.Managed() || s.engine == nil {
		return nil
	}
	death := s.engine.Err()
	if measure.HasCause(death, schemas.CauseLost) {
		s.died = death
	}
	if death != nil || s.restarts() {
		s.stop()
	}
	return nil
}

func (s *subject) stop() {
	s.engine.Close()
	s.engine, s.graphState = nil, graphState{}
}

// release runs however the run ends, even after Ctrl-C.
func (s *subject) release() (err error) {
	if !s.Managed() {
		err = s.leaveAsPromised(context.Background())
	}
	s.disconnect()
	s.stop()
	return err
}
