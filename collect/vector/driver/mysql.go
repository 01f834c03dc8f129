package driver

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"benchpub/collect/vector/dataset"
)

const (
	insertBatchRows = 500
	// insertBatchBytes keeps a batch of long vectors within the servers' default packet size.
	insertBatchBytes = 8 << 20
)

// mySQL holds its one connection as a sql.Conn, on which database/sql does not retry.
type mySQL struct {
	pool     *sql.DB
	conn     *sql.Conn
	prepared *sql.Stmt
	sql      string
	argument []byte
}

func mySQLConfig(address *url.URL) (*mysql.Config, error) {
	server := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	config, err := mysql.ParseDSN("tcp(" + server + ")/?" + address.Query().Encode())
	if err != nil {
		return nil, err
	}
	config.User, config.DBName, config.Logger = address.User.Username(), strings.TrimPrefix(address.Path, "/"), &mysql.NopLogger{}
	config.Passwd, _ = address.User.Password()
	if config.DBName == "" {
		return nil, errors.New("the URL names no database to work in; write it as mysql://user:password@host:port/database")
	}
	// The check costs system calls on every statement, and only serves a pool's retries.
	config.CheckConnLiveness = false
	return config, nil
}

func dialMySQL(ctx context.Context, address *url.URL) (conn, error) {
	config, err := mySQLConfig(address)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	m := &mySQL{pool: sql.OpenDB(connector)}
	if m.conn, err = m.pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, m.pool.Close())
	}
	return m, nil
}

func (m *mySQL) query(ctx context.Context, statement string) (result, error) {
	return readRows(m.conn.QueryContext(ctx, statement))
}

func readRows(rows *sql.Rows, err error) (answer result, _ error) {
	if err != nil {
		return answer, err
	}
	defer rows.Close()
	if answer.columns, err = rows.Columns(); err != nil {
		return answer, err
	}
	for rows.Next() {
		values, into := make([]sql.NullString, len(answer.columns)), make([]any, len(answer.columns))
		for i := range values {
			into[i] = &values[i]
		}
		if err := rows.Scan(into...); err != nil {
			return answer, err
		}
		var texts []string
		for _, value := range values {
			texts = append(texts, value.String)
		}
		answer.rows = append(answer.rows, texts)
	}
	return answer, rows.Err()
}

func (m *mySQL) identify(ctx context.Context) (*Dialect, error) {
	variables, err := m.query(ctx, "SHOW VARIABLES WHERE Variable_name IN ('mhnsw_ef_search', 'vidx_disabled', 'version')")
	if err != nil {
		return nil, err
	}
	return mySQLDialect(variables)
}

func mySQLDialect(variables result) (*Dialect, error) {
	value := map[string]string{}
	for _, row := range variables.rows {
		value[row[0]] = row[1]
	}
	switch {
	case value["vidx_disabled"] == "OFF":
		return aliSQL(), nil
	case value["vidx_disabled"] != "":
		return nil, errors.New("vector indexes are switched off on this AliSQL server; run SET GLOBAL vidx_disabled = OFF on it")
	case value["mhnsw_ef_search"] != "":
		return mariaDB(), nil
	}
	return nil, fmt.Errorf("this server (%s) has no vector index; it takes MariaDB 11.7 or later, or AliSQL 8.0.44", value["version"])
}

func (m *mySQL) insert(ctx context.Context, table string, _ bool, rows iter.Seq[dataset.Row]) error {
	const columns, tuple = 4, ",(?,?,?,CAST(? AS BINARY))"
	var arguments []any
	var vectors []byte
	flush := func() error {
		tuples := strings.Repeat(tuple, len(arguments)/columns)
		_, err := m.conn.ExecContext(ctx, "INSERT INTO "+table+" VALUES "+tuples[1:], arguments...)
		arguments, vectors = arguments[:0], vectors[:0]
		return err
	}
	for row := range rows {
		start := len(vectors)
		vectors = dataset.AppendFloats(vectors, row.Vector)
		arguments = append(arguments, row.ID, row.Tag, row.Region, vectors[start:])
		if len(arguments) == columns*insertBatchRows || len(vectors) >= insertBatchBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(arguments) == 0 {
		return nil
	}
	return flush()
}

func (m *mySQL) prepare(ctx context.Context, statement string, _ bool) (err error) {
	if m.prepared != nil {
		if err := m.prepared.Close(); err != nil {
			return err
		}
	}
	m.sql = statement
	m.prepared, err = m.conn.PrepareContext(ctx, statement)
	return err
}

func (m *mySQL) search(ctx context.Context, query []float32, ids []int32) ([]int32, error) {
	m.argument = dataset.AppendFloats(m.argument[:0], query)
	rows, err := m.prepared.QueryContext(ctx, m.argument)
	if err != nil {
		return ids, err
	}
	defer rows.Close()
	var id int64
	for rows.Next() {
		if err := rows.Scan(&id); err != nil {
			return ids, err
		}
		ids = append(ids, int32(id))
	}
	return ids, rows.Err()
}

func (m *mySQL) explain(ctx context.Context, query []float32, index string) (Plan, error) {
	answer, err := readRows(m.conn.QueryContext(ctx, "EXPLAIN "+m.sql, dataset.AppendFloats(nil, query)))
	if err != nil {
		return Plan{}, err
	}
	return parseMySQLPlan(answer, index)
}

func (m *mySQL) close() {
	_ = m.conn.Close()
	_ = m.pool.Close()
}
