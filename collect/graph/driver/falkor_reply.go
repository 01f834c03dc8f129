package driver

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/rueidis"

	"benchpub/collect/graph/answer"
)

var errMalformed = errors.New("the reply is not in FalkorDB's compact format")

// A falkorReply is a header, rows and statistics, or for a query that returns nothing, statistics alone.
type falkorReply struct {
	conn  *falkorConn
	parts []rueidis.RedisMessage
}

func (r *falkorReply) Stats() Stats {
	stats := Stats{Time: -1}
	lines, _ := r.parts[len(r.parts)-1].ToArray()
	for i := range lines {
		line, _ := lines[i].ToString()
		name, value, _ := strings.Cut(strings.TrimSuffix(line, " milliseconds"), ": ")
		number, _ := strconv.ParseFloat(value, 64)
		switch name {
		case "Query internal execution time":
			stats.Time = time.Duration(number * float64(time.Millisecond))
		case "Cached execution":
			stats.Cached = number == 1
		case "Nodes created":
			stats.NodesCreated = int(number)
		case "Nodes deleted":
			stats.NodesDeleted = int(number)
		case "Relationships created":
			stats.EdgesCreated = int(number)
		case "Relationships deleted":
			stats.EdgesDeleted = int(number)
		case "Labels removed":
			stats.LabelsRemoved = int(number)
		case "Properties set":
			stats.PropertiesSet = int(number)
		case "Properties removed":
			stats.PropertiesRemoved = int(number)
		}
	}
	return stats
}

func (r *falkorReply) Columns() (names []string) {
	if len(r.parts) < 3 {
		return nil
	}
	var d decoder
	for _, column := range d.array(&r.parts[0], 0) {
		names = append(names, d.text(&d.array(&column, 2)[1]))
	}
	return names
}

func (r *falkorReply) Rows(ctx context.Context, visit func([]any)) error {
	if len(r.parts) < 3 {
		return nil
	}
	d := decoder{ctx: ctx, conn: r.conn}
	var row []any
	for _, cells := range d.array(&r.parts[1], 0) {
		row = d.values(row[:0], &cells)
		if d.err != nil {
			break
		}
		visit(row)
	}
	return d.err
}

// A decoder keeps its first error and from then on gives zero values.
type decoder struct {
	ctx  context.Context
	conn *falkorConn
	err  error
}

// array returns at least the given number of items.
func (d *decoder) array(message *rueidis.RedisMessage, least int) []rueidis.RedisMessage {
	items, err := message.ToArray()
	if err != nil || len(items) < least {
		d.err = cmp.Or(d.err, falkorError(err), errMalformed)
		return make([]rueidis.RedisMessage, least)
	}
	return items
}

func (d *decoder) integer(message *rueidis.RedisMessage) int64 {
	value, err := message.ToInt64()
	d.err = cmp.Or(d.err, err)
	return value
}

func (d *decoder) text(message *rueidis.RedisMessage) string {
	value, err := message.ToString()
	d.err = cmp.Or(d.err, err)
	return value
}

func (d *decoder) float(message *rueidis.RedisMessage) float64 {
	value, err := strconv.ParseFloat(strings.Replace(d.text(message), "-nan", "nan", 1), 64)
	d.err = cmp.Or(d.err, err)
	return value
}

// values appends the values of an array of tagged pairs.
func (d *decoder) values(to []any, message *rueidis.RedisMessage) []any {
	items := d.array(message, 0)
	for i := range items {
		to = append(to, d.value(d.array(&items[i], 2)))
	}
	return to
}

// The tags of the compact format.
const (
	tagNull = iota + 1
	tagString
	tagInteger
	tagBoolean
	tagDouble
	tagList
	tagEdge
	tagNode
	tagPath
	tagMap
	tagPoint
	tagVector
	tagDateTime
	tagDate
	tagTime
	tagDuration
)

func (d *decoder) value(pair []rueidis.RedisMessage) any {
	const day = 24 * 3600
	switch body := &pair[1]; d.integer(&pair[0]) {
	case tagNull:
		return nil
	case tagString:
		return d.text(body)
	case tagInteger:
		return d.integer(body)
	case tagBoolean:
		return d.text(body) == "true"
	case tagDouble:
		return d.float(body)
	case tagList:
		return d.values(nil, body)
	case tagEdge:
		fields := d.array(body, 5)
		return answer.Edge{Type: d.name(listTypes, &fields[1]), Properties: d.properties(&fields[4])}
	case tagNode:
		return d.node(d.array(body, 3))
	case tagPath:
		lists := d.array(body, 2)
		return answer.Path{Nodes: d.values(nil, &d.array(&lists[0], 2)[1]), Edges: d.values(nil, &d.array(&lists[1], 2)[1])}
	case tagMap:
		return d.entries(d.array(body, 0))
	case tagPoint:
		coordinates := d.array(body, 2)
		return answer.Point{Latitude: float32(d.float(&coordinates[0])), Longitude: float32(d.float(&coordinates[1]))}
	case tagVector:
		return d.vector(d.array(body, 0))
	case tagDateTime:
		return answer.Temporal{Kind: answer.DateTime, Seconds: d.integer(body)}
	case tagDate:
		return answer.Temporal{Kind: answer.Date, Seconds: d.integer(body)}
	case tagTime: // seconds since 1970 of that time on the first day of 1900
		return answer.Temporal{Kind: answer.Time, Seconds: (d.integer(body)%day + day) % day}
	case tagDuration:
		return answer.Temporal{Kind: answer.Duration, Seconds: d.integer(body)}
	}
	d.err = cmp.Or(d.err, errMalformed)
	return nil
}

func (d *decoder) node(fields []rueidis.RedisMessage) answer.Node {
	node := answer.Node{Properties: d.properties(&fields[2])}
	for _, label := range d.array(&fields[1], 0) {
		node.Labels = append(node.Labels, d.name(listLabels, &label))
	}
	return node
}

func (d *decoder) properties(message *rueidis.RedisMessage) map[string]any {
	properties := map[string]any{}
	for _, property := range d.array(message, 0) {
		fields := d.array(&property, 3)
		properties[d.name(listKeys, &fields[0])] = d.value(fields[1:])
	}
	return properties
}

func (d *decoder) entries(items []rueidis.RedisMessage) map[string]any {
	entries := map[string]any{}
	for i := 0; i+1 < len(items); i += 2 {
		entries[d.text(&items[i])] = d.value(d.array(&items[i+1], 2))
	}
	return entries
}

func (d *decoder) vector(items []rueidis.RedisMessage) []any {
	components := make([]any, len(items))
	for i := range items {
		components[i] = d.float(&items[i])
	}
	return components
}

// The queries that list the names which a compact reply gives by number.
const (
	listLabels = "CALL db.labels()"
	listTypes  = "CALL db.relationshipTypes()"
	listKeys   = "CALL db.propertyKeys()"
)

// names keeps those lists for all connections to a graph. They only grow until it is dropped.
type names struct {
	mu    sync.Mutex
	lists map[string][]string
}

func (n *names) forget() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lists = nil
}

func (d *decoder) name(list string, number *rueidis.RedisMessage) string {
	index, known := int(d.integer(number)), &d.conn.names
	known.mu.Lock()
	defer known.mu.Unlock()
	if d.err == nil && index >= len(known.lists[list]) {
		if known.lists == nil {
			known.lists = map[string][]string{}
		}
		known.lists[list], d.err = d.conn.list(d.ctx, list)
	}
	if index < 0 || index >= len(known.lists[list]) {
		d.err = cmp.Or(d.err, errMalformed)
		return ""
	}
	return known.lists[list][index]
}

func (c *falkorConn) list(ctx context.Context, query string) (list []string, err error) {
	// With a deadline the connection stays on the client's fast path.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	reply, err := c.Prepare(Query{Text: query})(ctx)
	if err != nil {
		return nil, err
	}
	err = reply.Rows(ctx, func(row []any) {
		name, _ := row[0].(string)
		list = append(list, name)
	})
	return list, err
}
