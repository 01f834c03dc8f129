package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/go-json-experiment/json"

	"benchpub/collect/graph/oracle"
	"benchpub/collect/graph/shape"
	"benchpub/internal/atomicfile"
)

// algorithmShare is the part of a mix that each algorithm in it takes.
const algorithmShare = 0.01

// Mix says how to draw a query file. Shapes are equally likely within their kind.
type Mix struct {
	Header
	People shape.Population
	// Corpus is the number of parameter sets of each read. Every write gets fresh ones.
	Corpus int
	// Oracle, if not nil, supplies the right answers. A mix with writes has none, as they move with the graph.
	Oracle *oracle.Oracle
}

// A source encodes the next line of one shape.
type source func() ([]byte, error)

// Write draws the file in constant memory.
func (m Mix) Write(ctx context.Context, path string) error {
	m.Format = queriesFormat
	kinds := map[string][]source{}
	for _, s := range m.Shapes {
		kind := s.Kind
		if kind == shape.Operation {
			kind = shape.Read
		}
		next, err := m.source(s)
		if err != nil {
			return err
		}
		kinds[kind] = append(kinds[kind], next)
	}
	algorithms := algorithmShare * float64(len(kinds[shape.Algorithm]))
	if algorithms+m.WriteRatio > 1 {
		return fmt.Errorf("--write-ratio %g leaves no room for the algorithms, which take 1%% each", m.WriteRatio)
	} else if len(kinds[shape.Read]) == 0 && algorithms+m.WriteRatio < 1 {
		return errors.New("the mix has no reads: select some, or set --write-ratio 1")
	}
	random := rand.New(rand.NewPCG(m.Seed, 2))
	return atomicfile.WriteFunc(path, func(file io.Writer) error {
		line, err := encodeLine(m.Header)
		for sent := int64(0); err == nil; sent++ {
			if _, err := file.Write(line); err != nil || sent == m.Queries || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			sources := kinds[shape.Read]
			if draw := random.Float64(); draw < algorithms {
				sources = kinds[shape.Algorithm]
			} else if draw < algorithms+m.WriteRatio {
				sources = kinds[shape.Write]
			}
			line, err = sources[random.IntN(len(sources))]()
		}
		return err
	})
}

func (m Mix) source(s *shape.Shape) (source, error) {
	if s.Kind == shape.Scratch {
		return nil, fmt.Errorf("%s is measured in isolation and cannot be in a mix; use --write-ratio for writes", s.Name)
	}
	if s.Kind == shape.Write {
		drawer, err := s.NewDrawer(m.Seed, m.People)
		return func() ([]byte, error) { return encodeLine(queryLine{Shape: s.Name, Params: drawer.Next()}) }, err
	}
	commands, err := s.Commands(m.Seed, m.People, m.Corpus)
	lines, turn := make([][]byte, len(commands)), -1
	return func() (_ []byte, err error) {
		turn = (turn + 1) % len(lines)
		if lines[turn] == nil {
			line := queryLine{Shape: s.Name, Params: commands[turn]}
			if m.WriteRatio == 0 {
				if expected, known := m.Oracle.Answer(s, line.Params); known {
					line.Answer = expected.String()
				}
			}
			lines[turn], err = encodeLine(line)
		}
		return lines[turn], err
	}, err
}

func encodeLine(value any) ([]byte, error) {
	line, err := json.Marshal(value, json.Deterministic(true))
	return append(line, '\n'), err
}
