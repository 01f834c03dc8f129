package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/collect/memory/palace"
	"benchpub/internal/suggest"
)

// Server is a running memory server. Its drawers are numbered from zero in the order they were added.
type Server struct {
	// Version is what the server says of itself.
	Version string

	client
	preset  *Preset
	tools   []string
	ids     []any // the server's id of each drawer: a string or a number
	numbers map[any]int
}

// Connect takes over a started engine, and makes sure that it is an empty memory server. Timeout bounds each call.
func Connect(ctx context.Context, engine *fleet.Engine, preset *Preset, timeout time.Duration) (s *Server, err error) {
	s = &Server{preset: preset, numbers: map[any]int{}}
	s.client = client{engine: engine, timeout: timeout}
	if s.Version, s.tools, err = s.handshake(ctx); err != nil {
		err = fmt.Errorf("the MCP handshake failed: %w", err)
	} else {
		err = s.check(ctx)
	}
	if err != nil {
		engine.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) check(ctx context.Context) error {
	if len(s.tools) == 0 {
		return errors.New("the server lists no tools")
	}
	for _, tool := range []Tool{s.preset.Add, s.preset.Search} {
		if err := suggest.Check("tool", tool.Name, s.tools); err != nil {
			return fmt.Errorf("the server does not fit the preset %s: %w", s.preset.Name, err)
		}
	}
	results, err := s.results(ctx, "what do you remember", 1)
	if len(results) > 0 {
		return errors.New("the server already holds memories, which benchpub will not add to: point its data at {scratch} in its command")
	}
	if errors.As(err, new(*refusal)) {
		return nil // some have nothing to search until the first drawer is added
	}
	return err
}

// Close stops the server and removes its scratch folder.
func (s *Server) Close() error {
	s.engine.Close()
	return nil
}

// RestartsForPaths reports whether the server must be restarted, once it is filled, before it is asked for paths.
func (s *Server) RestartsForPaths() bool {
	return s.preset.Navigate.Restart && slices.Contains(s.tools, s.preset.Navigate.Name)
}

// Restart starts the server again on its data.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.engine.Restart(ctx); err != nil {
		return err
	}
	_, _, err := s.handshake(ctx)
	return err
}

// PeakMemory is the most that the server has held, in bytes, or zero where that cannot be read.
func (s *Server) PeakMemory() int64 { return s.engine.Sampler.Peak() }

// offers says why an operation is unsupported, if it is.
func (s *Server) offers(tool Tool, operation string) error {
	if !slices.Contains(s.tools, tool.Name) {
		return measure.Unsupported("%s has no tool for %s", s.preset.Name, operation)
	}
	return nil
}

func (s *Server) use(ctx context.Context, tool Tool, values map[string]any) (any, error) {
	return s.callTool(ctx, tool.Name, fill(tool.Arguments, func(placeholder string) any { return values[placeholder] }))
}

func misshapen(tool Tool, name string, reply any) error {
	return measure.WrongAnswer("the reply of %s has no usable field %q: %.200s", tool.Name, name, fmt.Sprint(reply))
}

func idIn(tool Tool, reply any) (any, error) {
	switch id := field(reply, tool.ID).(type) {
	case string, float64:
		return id, nil
	}
	return nil, misshapen(tool, tool.ID, reply)
}

// Add stores drawers, one call each. A server may give a repeated text its first id again.
func (s *Server) Add(ctx context.Context, drawers ...corpus.Drawer) error {
	for _, d := range drawers {
		reply, err := s.use(ctx, s.preset.Add, map[string]any{
			"{text}": d.Text, "{wing}": d.Wing, "{room}": d.Room, "{closet}": d.Closet, "{source}": d.Source, "{importance}": d.Importance,
		})
		if err != nil {
			return err
		}
		id, err := idIn(s.preset.Add, reply)
		if err != nil {
			return err
		}
		if _, known := s.numbers[id]; !known {
			s.numbers[id] = len(s.ids)
		}
		s.ids = append(s.ids, id)
	}
	return nil
}

// Distinct counts the different ids that the server has given its drawers.
func (s *Server) Distinct() int { return len(s.numbers) }

// Truncate removes the drawers after the first count, where the server has a tool for that.
func (s *Server) Truncate(ctx context.Context, count int) error {
	if !slices.Contains(s.tools, s.preset.Remove.Name) {
		return nil
	}
	for _, id := range s.ids[count:] {
		if _, err := s.use(ctx, s.preset.Remove, map[string]any{"{id}": id}); err != nil {
			return err
		}
		delete(s.numbers, id)
	}
	s.ids = s.ids[:count]
	return nil
}

func (s *Server) results(ctx context.Context, query string, count int) ([]any, error) {
	tool := s.preset.Search
	reply, err := s.use(ctx, tool, map[string]any{"{query}": query, "{k}": count})
	if err != nil {
		return nil, err
	}
	results, isList := listAt(reply, tool.Results)
	if !isList {
		return nil, misshapen(tool, tool.Results, reply)
	}
	return results, nil
}

// Search returns up to k different drawers, the best first.
func (s *Server) Search(ctx context.Context, query string, k int) ([]int, error) {
	results, err := s.results(ctx, query, k*max(s.preset.Search.Overfetch, 1))
	var found []int
	for _, result := range results {
		id, err := idIn(s.preset.Search, result)
		if err != nil {
			return nil, err
		}
		number, known := s.numbers[id]
		if !known {
			return nil, measure.WrongAnswer("the search returned a drawer that was never stored: %.100q", fmt.Sprint(id))
		}
		if len(found) < k && !slices.Contains(found, number) {
			found = append(found, number)
		}
	}
	return found, err
}

// Navigate asks for a route. The server's graph is its own, so only the route's ends can be checked.
func (s *Server) Navigate(ctx context.Context, from, to int) (route palace.Route, err error) {
	tool := s.preset.Navigate
	if err := s.offers(tool, "finding a path"); err != nil {
		return route, err
	}
	reply, err := s.use(ctx, tool, map[string]any{"{from}": s.ids[from], "{to}": s.ids[to]})
	if refused, ok := errors.AsType[*refusal](err); ok && tool.NoRoute != "" && strings.Contains(refused.Message, tool.NoRoute) {
		return route, nil
	} else if err != nil {
		return route, err
	}
	path, isList := listAt(reply, tool.Path)
	cost, hasCost := field(reply, tool.Cost).(float64)
	expanded, hasExpanded := field(reply, tool.Expanded).(float64)
	switch {
	case isList && len(path) == 0:
		return route, nil
	case !isList || !hasCost || !hasExpanded:
		return route, misshapen(tool, strings.Join([]string{tool.Path, tool.Cost, tool.Expanded}, ", "), reply)
	}
	first, last := field(path[0], tool.ID), field(path[len(path)-1], tool.ID)
	if first != s.ids[from] || last != s.ids[to] {
		return route, measure.WrongAnswer("the path from %v to %v runs from %v to %v", s.ids[from], s.ids[to], first, last)
	}
	return palace.Route{Found: true, Cost: cost, Length: len(path) - 1, Expanded: int(expanded)}, nil
}

// Reinforce deposits pheromones on drawers that proved useful. With none, it only says whether it could.
func (s *Server) Reinforce(ctx context.Context, drawers ...int) error {
	err := s.offers(s.preset.Reinforce, "depositing pheromones")
	for i := 0; err == nil && i < len(drawers); i++ {
		_, err = s.use(ctx, s.preset.Reinforce, map[string]any{"{id}": s.ids[drawers[i]]})
	}
	return err
}

// Decay fades the pheromones by one cycle.
func (s *Server) Decay(ctx context.Context) error {
	err := s.offers(s.preset.Decay, "decaying pheromones")
	if err == nil {
		_, err = s.use(ctx, s.preset.Decay, nil)
	}
	return err
}
