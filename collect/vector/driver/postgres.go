package driver

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/tphakala/simd/f16"

	"benchpub/collect/vector/dataset"
)

const statementName = "benchpub_search"

type postgres struct {
	*pgconn.PgConn
	prepared *pgconn.StatementDescription
	// half says that the prepared statement takes a halfvec.
	half bool
	// argument is the encoded query, and formats asks for binary both ways. Both are reused by every search.
	argument [1][]byte
	formats  [1]int16
}

func dialPostgres(ctx context.Context, address *url.URL) (conn, error) {
	connection, err := pgconn.Connect(ctx, address.String())
	if err != nil {
		return nil, err
	}
	return &postgres{PgConn: connection, formats: [1]int16{1}}, nil
}

func (p *postgres) query(ctx context.Context, sql string) (result, error) {
	replies, err := p.Exec(ctx, sql).ReadAll()
	if err != nil {
		return result{}, err
	}
	var answer result
	for _, row := range replies[0].Rows {
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = string(value)
		}
		answer.rows = append(answer.rows, values)
	}
	return answer, nil
}

func (p *postgres) identify(ctx context.Context) (*Dialect, error) {
	dialect := pgvector()
	// Where the server has this setting, it gives up a killed run's index build instead of finishing it.
	_, _ = p.query(ctx, "SET client_connection_check_interval = '1s'")
	offered, err := p.query(ctx, "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector'")
	if err == nil && offered.first() == "" {
		return nil, errors.New("this PostgreSQL server does not have pgvector installed")
	}
	var major, minor int
	_, _ = fmt.Sscanf(offered.first(), "%d.%d", &major, &minor)
	if major == 0 && minor < 8 {
		dialect.ScanModes, dialect.tune = []string{ScanOff}, dialect.tune[:1] // Iterative scans came with 0.8.
	}
	if major == 0 && minor < 7 {
		dialect.MaxHalfDim = 0
	}
	return dialect, err
}

// appendVector writes the binary form of a vector or a halfvec.
func appendVector(out []byte, vector []float32, half bool) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(vector))<<16)
	for _, x := range vector {
		if half {
			out = binary.BigEndian.AppendUint16(out, f16.FromFloat32(x))
		} else {
			out = binary.BigEndian.AppendUint32(out, math.Float32bits(x))
		}
	}
	return out
}

func (p *postgres) insert(ctx context.Context, table string, half bool, rows iter.Seq[dataset.Row]) error {
	stream, sink := io.Pipe()
	defer stream.Close()
	go func() { sink.CloseWithError(writeCopy(sink, half, rows)) }()
	_, err := p.CopyFrom(ctx, stream, "COPY "+table+" FROM STDIN (FORMAT binary)")
	return err
}

// writeCopy writes PostgreSQL's binary COPY format.
func writeCopy(w io.Writer, half bool, rows iter.Seq[dataset.Row]) error {
	const fields, chunk = 4, 60 << 10
	out := []byte("PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00")
	var vector []byte
	for row := range rows {
		vector = appendVector(vector[:0], row.Vector, half)
		out = binary.BigEndian.AppendUint16(out, fields)
		for _, word := range [...]int32{4, row.ID, 4, row.Tag, 4, row.Region, int32(len(vector))} {
			out = binary.BigEndian.AppendUint32(out, uint32(word))
		}
		out = append(out, vector...)
		if len(out) >= chunk {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	_, err := w.Write(append(out, 0xff, 0xff))
	return err
}

func (p *postgres) prepare(ctx context.Context, sql string, half bool) (err error) {
	p.half = half
	if p.prepared != nil {
		if err := p.Deallocate(ctx, statementName); err != nil {
			return err
		}
	}
	p.prepared, err = p.Prepare(ctx, statementName, sql, nil)
	return err
}

// search speaks the protocol itself. pgconn arms a timer around every write, in case a long one blocks, and waking a
// thread for it costs a good part of a short search. One vector always fits the socket's buffer.
func (p *postgres) search(ctx context.Context, query []float32, ids []int32) (_ []int32, failure error) {
	defer context.AfterFunc(ctx, func() { _ = p.Conn().SetDeadline(time.Now()) })()
	p.argument[0] = appendVector(p.argument[0][:0], query, p.half)
	wire := p.Frontend()
	wire.SendBind(&pgproto3.Bind{
		PreparedStatement: statementName, Parameters: p.argument[:], ParameterFormatCodes: p.formats[:], ResultFormatCodes: p.formats[:],
	})
	wire.SendExecute(&pgproto3.Execute{})
	wire.SendSync(&pgproto3.Sync{})
	err := wire.Flush()
	for err == nil {
		var message pgproto3.BackendMessage
		switch message, err = wire.Receive(); m := message.(type) {
		case *pgproto3.DataRow:
			if len(m.Values) == 1 && len(m.Values[0]) == 4 {
				ids = append(ids, int32(binary.BigEndian.Uint32(m.Values[0])))
			} else {
				failure = errors.New("the server returned a row that is not one integer")
			}
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return ids, failure
		}
	}
	// Closing is also how the server learns to give up the search.
	_ = p.Conn().Close()
	return ids, cmp.Or(failure, ctx.Err(), err)
}

func (p *postgres) explain(ctx context.Context, query []float32, index string) (Plan, error) {
	literal := strings.ReplaceAll(fmt.Sprint(query), " ", ",")
	answer, err := p.query(ctx, "EXPLAIN (FORMAT JSON) EXECUTE "+statementName+"('"+literal+"')")
	if err != nil {
		return Plan{}, err
	}
	return parsePostgresPlan(answer.first(), index)
}

// close waits for the request that cancels an interrupted statement, which is sent in the background.
func (p *postgres) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = p.Close(ctx)
	select {
	case <-p.CleanupDone():
	case <-ctx.Done():
	}
}
