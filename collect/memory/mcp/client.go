// Package mcp drives a memory server that speaks the Model Context Protocol on
// its standard input and output. A preset gives the names of its tools and fields.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/internal/textfile"
)

// protocolVersion is the oldest, which every server knows. Tools have not changed since.
const protocolVersion = "2024-11-05"

// client makes one JSON-RPC call at a time, on the caller's goroutine, so that it adds little to a timing.
type client struct {
	engine  *fleet.Engine
	lines   *textfile.Lines
	timeout time.Duration
	lastID  float64
	// notified says that a notification was the last thing sent before the request in hand.
	notified bool
}

type message struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      any            `json:"id,omitzero"`
	Method  string         `json:"method,omitempty"`
	Params  any            `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *refusal       `json:"error,omitzero"`
}

// A refusal is an error that the server reported in good order, so it can be called again.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return fmt.Sprintf("the server refused: %.400s", r.Message) }

// handshake returns the server's version and the names of its tools.
func (c *client) handshake(ctx context.Context) (version string, tools []string, err error) {
	c.lines = textfile.NewLines(c.engine.Instance.Stdout())
	var hello struct {
		Server struct {
			Version string `json:"version"`
		} `json:"serverInfo"`
	}
	self := map[string]any{"name": "benchpub", "version": "1"}
	greeting := map[string]any{"protocolVersion": protocolVersion, "capabilities": struct{}{}, "clientInfo": self}
	if err := c.call(ctx, "initialize", greeting, &hello); err != nil {
		return "", nil, err
	}
	_ = c.send(message{Method: "notifications/initialized"}) // a dead server fails the next call, with its cause
	c.notified = true
	for params, seen := map[string]string{}, map[string]bool{}; !seen[params["cursor"]]; {
		var page struct {
			Tools []struct {
				Name string `json:"name"`
			} `json:"tools"`
			Next string `json:"nextCursor"`
		}
		if err := c.call(ctx, "tools/list", params, &page); err != nil {
			return "", nil, err
		}
		for _, tool := range page.Tools {
			tools = append(tools, tool.Name)
		}
		seen[params["cursor"]], params["cursor"] = true, page.Next
	}
	return hello.Server.Version, tools, nil
}

// callTool returns a tool's reply: decoded where it is JSON, else its text.
func (c *client) callTool(ctx context.Context, name string, arguments any) (any, error) {
	var result struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		Structured any  `json:"structuredContent"`
		IsError    bool `json:"isError"`
	}
	if err := c.call(ctx, "tools/call", map[string]any{"name": name, "arguments": arguments}, &result); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var text string
	for _, item := range result.Content {
		text += item.Text
	}
	reply := result.Structured
	if reply == nil {
		reply = decoded(text)
	}
	// Some servers report a failure as an ordinary reply with this field.
	if problem, _ := field(reply, "error").(string); result.IsError || problem != "" {
		return nil, fmt.Errorf("%s: %w", name, &refusal{Message: cmp.Or(text, problem)})
	}
	return reply, nil
}

func (c *client) call(ctx context.Context, method string, params, result any) error {
	_, err := measure.Timed(ctx, c.timeout, func(ctx context.Context) error {
		defer context.AfterFunc(ctx, c.engine.Instance.Kill)() // which also ends a blocked read or write
		return c.exchange(method, params, result)
	})
	if broken, ok := errors.AsType[brokenPipe](err); ok {
		return c.engine.Diagnose(ctx, measure.Lost("%w", cmp.Or(ctx.Err(), broken.error)))
	}
	return err
}

// brokenPipe says that the conversation ended. The server's death, if it died, says why.
type brokenPipe struct{ error }

func (c *client) exchange(method string, params, result any) error {
	c.lastID++
	defer func() { c.notified = false }()
	if err := c.send(message{ID: c.lastID, Method: method, Params: params}); err != nil {
		return err
	}
	for c.lines.Scan() {
		var reply message
		switch line := c.lines.Bytes(); {
		case len(line) == 0:
		case json.Unmarshal(line, &reply) != nil || reply.JSONRPC != "2.0":
			return measure.Lost("the server wrote something other than JSON-RPC to its standard output: %.100q", line)
		case reply.Method != "":
			c.answer(reply)
		case reply.Error != nil && reply.ID == nil && c.notified:
			c.notified = false // A notification takes no reply, but GraphPalace refuses one that it does not know.
		case reply.Error != nil:
			return reply.Error
		case reply.ID != any(c.lastID) || json.Unmarshal(reply.Result, result) != nil:
			return measure.Lost("the server's reply does not answer %s: %.100q", method, line)
		default:
			return nil
		}
	}
	return brokenPipe{cmp.Or(c.lines.Err(), errors.New("the server closed its standard output"))}
}

// answer deals with what a server sends unasked: it ignores notifications, and offers only ping.
func (c *client) answer(request message) {
	const methodNotFound = -32601
	switch {
	case request.ID == nil:
	case request.Method == "ping":
		_ = c.send(message{ID: request.ID, Result: jsontext.Value("{}")})
	default:
		_ = c.send(message{ID: request.ID, Error: &refusal{methodNotFound, "method not found"}})
	}
}

func (c *client) send(m message) error {
	m.JSONRPC = "2.0"
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if _, err := c.engine.Instance.Stdin().Write(append(line, '\n')); err != nil {
		return brokenPipe{err}
	}
	return nil
}
