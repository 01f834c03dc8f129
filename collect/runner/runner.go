// Package runner talks to a program that wraps a library in any language: one JSON request a line on its standard
// input, and one JSON reply a line on its standard output. Each suite defines its own requests.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"benchpub/collect/measure"
	"benchpub/internal/textfile"
)

// Identity is what a runner says of itself in its first reply.
type Identity struct {
	Engine  string            `json:"engine"`
	Version string            `json:"version"`
	Facts   map[string]string `json:"facts"`
}

// Status is embedded in every reply.
type Status struct {
	Error string `json:"error"`
	Kind  string `json:"kind"`
}

// A Reply is a pointer to a struct that embeds Status.
type Reply interface{ failure() error }

func (s *Status) failure() error {
	switch message := cmp.Or(s.Error, s.Kind); {
	case s.Kind == "unsupported":
		return measure.Unsupported("%s", message)
	case s.Kind == "out_of_memory":
		return measure.OutOfMemory("%s", message)
	case message != "":
		return errors.New(message)
	}
	return nil
}

// A Conn makes one call at a time, on the caller's goroutine, so that it adds little to a timing.
type Conn struct {
	input  io.Writer
	output *textfile.Lines
	abort  func()
	broken error
}

// New takes over a runner's pipes. Abort must end any read or write that is waiting on them, as killing the runner does.
func New(input io.Writer, output io.Reader, abort func()) *Conn {
	return &Conn{input: input, output: textfile.NewLines(output), abort: abort}
}

// Call sends a request and decodes its reply. It aborts the runner if ctx ends first.
func (c *Conn) Call(ctx context.Context, request any, reply Reply) error {
	if c.broken != nil {
		return c.broken
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, c.abort)
	c.broken = c.exchange(request, reply)
	if !stop() {
		c.broken = ctx.Err()
	}
	return cmp.Or(c.broken, reply.failure())
}

// Broken returns the error that put the two sides out of step, after which no call succeeds. A reply that
// reports an error does not.
func (c *Conn) Broken() error { return c.broken }

func (c *Conn) exchange(request any, reply Reply) error {
	line, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if _, err := c.input.Write(append(line, '\n')); err != nil {
		return err
	}
	if !c.output.Scan() {
		return cmp.Or(c.output.Err(), errors.New("the runner closed its output"))
	}
	if err := json.Unmarshal(c.output.Bytes(), reply); err != nil {
		return fmt.Errorf("the runner printed %.80q, which is not a reply: send other output to standard error", c.output.Bytes())
	}
	return nil
}
