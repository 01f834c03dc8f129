package driver

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"benchpub/collect/graph/shape"
)

// PlaceholderVersion is what FalkorDB's untagged builds report: 999999.
const PlaceholderVersion = "99.99.99"

type falkor struct {
	options rueidis.ClientOption
	graph   string
	names   names
}

func newFalkor(address *url.URL, graph string) *falkor {
	f := &falkor{graph: graph, options: rueidis.ClientOption{
		InitAddress: []string{net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "6379"))},
		// One socket that carries our queries and nothing else: no retries, pings, tracking or client telemetry.
		ForceSingleClient: true, PipelineMultiplex: -1, DisableRetry: true, DisableCache: true, AlwaysRESP2: true,
		ClientSetInfo: rueidis.DisableClientSetInfo, Dialer: net.Dialer{Timeout: dialTimeout, KeepAlive: -1},
		// Each call brings its own deadline.
		ConnWriteTimeout:   7 * 24 * time.Hour,
		ReadBufferEachConn: 64 << 10, WriteBufferEachConn: 4 << 10, RingScaleEachConn: 8,
	}}
	f.options.Username, f.options.Password = credentials(address, "FALKORDB")
	if address.Scheme == "falkors" || address.Scheme == "rediss" {
		f.options.TLSConfig = &tls.Config{ServerName: address.Hostname(), MinVersion: tls.VersionTLS12}
	}
	return f
}

type falkorConn struct {
	*falkor
	client rueidis.Client
	socket atomic.Pointer[net.Conn]
}

func (f *falkor) dial(context.Context) (_ Conn, err error) {
	c := &falkorConn{falkor: f}
	options := f.options
	options.DialCtxFn = c.openSocket
	if c.client, err = rueidis.NewClient(options); err != nil {
		if _, refused := rueidis.IsRedisErr(err); refused {
			err = fmt.Errorf("%w; give the password in the URL or in FALKORDB_PASSWORD", err)
		}
		return nil, err
	}
	return c, nil
}

func (c *falkorConn) openSocket(ctx context.Context, address string, dialer *net.Dialer, secure *tls.Config) (net.Conn, error) {
	dial := dialer.DialContext
	if secure != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext
	}
	socket, err := dial(ctx, "tcp", address)
	if err == nil {
		socket = lean(socket)
		c.socket.Store(&socket)
	}
	return socket, err
}

func (c *falkorConn) hangUp() { _ = (*c.socket.Load()).Close() }

func (c *falkorConn) Close() {
	c.hangUp()
	c.client.Close()
}

func (c *falkorConn) Prepare(q Query) Call {
	words := []string{"GRAPH.RO_QUERY", c.graph, q.Text, "--compact"}
	if q.Write {
		words[0] = "GRAPH.QUERY"
	}
	if len(q.Params) > 0 {
		words[2] = "CYPHER " + q.Params.String() + " " + q.Text
	}
	if q.Timeout > 0 {
		words = append(words, "TIMEOUT", strconv.FormatInt(q.Timeout.Milliseconds(), 10))
	}
	command := c.build(words...)
	return func(ctx context.Context) (Reply, error) {
		message, err := c.send(ctx, command)
		if err != nil {
			return nil, err
		}
		parts, _ := message.ToArray()
		// An error met while rows were being sent takes the place of the statistics.
		if len(parts) == 0 {
			return nil, errMalformed
		} else if err := parts[len(parts)-1].Error(); err != nil {
			return nil, falkorError(err)
		}
		return &falkorReply{c, parts}, nil
	}
}

func (c *falkorConn) build(words ...string) rueidis.Completed {
	return c.client.B().Arbitrary(words[0]).Args(words[1:]...).Build()
}

func (c *falkorConn) send(ctx context.Context, command rueidis.Completed) (rueidis.RedisMessage, error) {
	// The client's fast path heeds a deadline but not a cancellation.
	defer context.AfterFunc(ctx, c.hangUp)()
	message, err := c.client.Do(ctx, command).ToMessage()
	return message, falkorError(err)
}

// command sends a command whose reply is an array.
func (c *falkorConn) command(ctx context.Context, words ...string) ([]rueidis.RedisMessage, error) {
	message, err := c.send(ctx, c.build(words...))
	if err != nil {
		return nil, err
	}
	return message.ToArray()
}

func falkorError(err error) error {
	if refusal, refused := rueidis.IsRedisErr(err); refused {
		return &Refusal{Message: plainSyntaxError(refusal.Error()), TimedOut: strings.Contains(refusal.Error(), "Query timed out")}
	}
	return err
}

// plainSyntaxError drops the field names and offsets from an error of FalkorDB's parser. Its line and column stay.
func plainSyntaxError(message string) string {
	message, isSyntax := strings.CutPrefix(message, "errMsg: ")
	if end := strings.Index(message, ", offset: "); isSyntax && end >= 0 {
		return strings.Replace(message[:end], " line: ", ", at line: ", 1)
	}
	return message
}

func (f *falkor) describe(ctx context.Context, s *Server) error {
	s.Dialect = dialects()[shape.FalkorDB]
	admin := s.admin.(*falkorConn)
	if _, err := admin.command(ctx, "GRAPH.LIST"); err != nil {
		return fmt.Errorf("it does not serve graphs (a password goes in the URL or in FALKORDB_PASSWORD): %w", err)
	}
	// A hosted server may refuse any of the rest, which leaves that part unknown.
	modules, _ := admin.command(ctx, "MODULE", "LIST")
	for _, module := range modules {
		if fields, _ := module.AsMap(); textOf(fields["name"]) == "graph" {
			version, _ := strconv.Atoi(textOf(fields["ver"]))
			s.Version = fmt.Sprintf("%d.%d.%d", version/10000, version/100%100, version%100)
		}
	}
	settings, _ := admin.command(ctx, "GRAPH.CONFIG", "GET", "*")
	for _, setting := range settings {
		if pair, _ := setting.ToArray(); len(pair) == 2 && pair[1].IsInt64() {
			s.Settings[textOf(pair[0])] = textOf(pair[1])
		}
	}
	info := s.RedisInfo(ctx, "server")
	for _, name := range []string{"redis_version", "redis_build_id"} {
		if info[name] != "" {
			s.Facts[name] = info[name]
		}
	}
	return nil
}

func textOf(message rueidis.RedisMessage) string {
	value, _ := message.ToAny()
	return fmt.Sprint(value)
}

// RedisInfo returns the fields of a section of INFO, or none where the server is not Redis or does not tell.
// It uses a connection of its own, so it may run beside any other work.
func (s *Server) RedisInfo(ctx context.Context, section string) map[string]string {
	if s.Engine != shape.FalkorDB {
		return nil
	}
	conn, err := s.Dial(ctx)
	if err != nil {
		return nil
	}
	defer conn.Close()
	own := conn.(*falkorConn)
	message, _ := own.send(ctx, own.build("INFO", section))
	fields := map[string]string{}
	for line := range strings.Lines(textOf(message)) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), ":"); found {
			fields[name] = value
		}
	}
	return fields
}

func (f *falkor) holdsGraph(ctx context.Context, s *Server) (bool, error) {
	graphs, err := s.admin.(*falkorConn).command(ctx, "GRAPH.LIST")
	return slices.ContainsFunc(graphs, func(name rueidis.RedisMessage) bool { return textOf(name) == f.graph }), err
}

func (f *falkor) dropGraph(ctx context.Context, s *Server, _ Data) error {
	f.names.forget()
	held, err := f.holdsGraph(ctx, s)
	if held {
		admin := s.admin.(*falkorConn)
		_, err = admin.send(ctx, admin.build("GRAPH.DELETE", f.graph))
	}
	return err
}
