package driver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/vector/dataset"
)

const (
	connectTimeout = 15 * time.Second
	notesSuffix    = "_notes"
	deleteBatch    = 1000
)

// A conn is one connection, in one of the two wire protocols. It never retries.
type conn interface {
	// query runs any statement.
	query(ctx context.Context, sql string) (result, error)
	insert(ctx context.Context, table string, half bool, rows iter.Seq[dataset.Row]) error
	// identify asks which engine this is, and makes sure that its vector search is on.
	identify(ctx context.Context) (*Dialect, error)
	// prepare replaces the statement that search and explain run.
	prepare(ctx context.Context, sql string, half bool) error
	search(ctx context.Context, query []float32, ids []int32) ([]int32, error)
	explain(ctx context.Context, query []float32, index string) (Plan, error)
	close()
}

// A result holds its values as text, with nothing for NULL.
type result struct {
	columns []string
	rows    [][]string
}

func (r result) first() string {
	if len(r.rows) == 0 {
		return ""
	}
	return r.rows[0][0]
}

type sqlDatabase struct {
	conn    conn
	address *url.URL
	dialect *Dialect
	table   string
}

// TableName returns the name of our table for a key. Clean knows tables by this form.
func TableName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("benchpub_%x", sum[:8])
}

func dial(ctx context.Context, address *url.URL) (conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if strings.HasPrefix(address.Scheme, "postgres") {
		return dialPostgres(ctx, address)
	}
	return dialMySQL(ctx, address)
}

func connect(ctx context.Context, address *url.URL, table string) (*sqlDatabase, error) {
	conn, err := dial(ctx, address)
	if err != nil {
		return nil, err
	}
	db := &sqlDatabase{conn: conn, address: address, table: table}
	if db.dialect, err = conn.identify(ctx); err == nil {
		err = db.exec(ctx, db.dialect.session...)
	}
	if err != nil {
		conn.close()
		return nil, err
	}
	return db, nil
}

// Open connects to a server, to work in a table that TableName named. It changes no other table and no global setting.
func Open(ctx context.Context, address *url.URL, table string) (Database, error) {
	db, err := connect(ctx, address, table)
	if err != nil {
		return nil, err
	}
	if err = db.exec(ctx, db.dialect.enable...); err == nil {
		err = db.awaitLock(ctx)
	}
	if err == nil {
		err = db.exec(ctx, "CREATE TABLE IF NOT EXISTS {table}"+notesSuffix+" (name varchar(100) NOT NULL PRIMARY KEY, note text NOT NULL)")
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// awaitLock waits because a server goes on with a killed run's last statement before it lets go.
func (db *sqlDatabase) awaitLock(ctx context.Context) error {
	const patience, pause = time.Minute, 100 * time.Millisecond
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		if held, err := db.value(ctx, db.dialect.lock); err != nil || held == "1" {
			return err
		}
	}
	return fmt.Errorf("another connection is still working in the table %s; let it finish, or end it on the server", db.table)
}

// Clean removes the tables that killed runs left on a server, and returns their names. Those of a run in progress stay.
func Clean(ctx context.Context, address *url.URL) (removed []string, err error) {
	db, err := connect(ctx, address, "")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	tables, err := db.conn.query(ctx, db.dialect.listTables)
	ours := regexp.MustCompile("^benchpub_[0-9a-f]{16}" + notesSuffix + "$")
	for _, row := range tables.rows {
		if !ours.MatchString(row[0]) {
			continue
		}
		db.table = strings.TrimSuffix(row[0], notesSuffix)
		held, err := db.value(ctx, db.dialect.lock)
		if held == "1" {
			err, removed = db.Remove(ctx), append(removed, db.table)
		}
		if err != nil {
			return nil, err
		}
	}
	return removed, err
}

func (db *sqlDatabase) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.value(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (db *sqlDatabase) value(ctx context.Context, statement string) (string, error) {
	answer, err := db.conn.query(ctx, fill(db.table, statement))
	return answer.first(), err
}

func (db *sqlDatabase) Dialect() *Dialect { return db.dialect }

func (db *sqlDatabase) Info(ctx context.Context) (Info, error) {
	version, err := db.value(ctx, db.dialect.version)
	if err != nil {
		return Info{}, err
	}
	info := Info{Version: version, Settings: map[string]string{}}
	settings, err := db.conn.query(ctx, db.dialect.settings)
	for _, row := range settings.rows {
		info.Settings[row[0]] = row[1]
	}
	return info, err
}

func (db *sqlDatabase) Create(ctx context.Context, index Index, mode BuildMode) error {
	statements := []string{}
	for _, statement := range db.dialect.create {
		statements = append(statements, db.dialect.indexSQL(db.table, index, statement))
	}
	if mode == Incremental && db.dialect.inlineIndex == "" {
		statements = append(statements, db.dialect.indexSQL(db.table, index, db.dialect.addIndex))
	}
	if err := db.Drop(ctx); err != nil {
		return err
	}
	return db.exec(ctx, statements...)
}

func (db *sqlDatabase) Insert(ctx context.Context, index Index, rows iter.Seq[dataset.Row]) error {
	return db.conn.insert(ctx, db.table, index.Half, rows)
}

func (db *sqlDatabase) Delete(ctx context.Context, ids []int32) error {
	for batch := range slices.Chunk(ids, deleteBatch) {
		list := strings.ReplaceAll(strings.Trim(fmt.Sprint(batch), "[]"), " ", ",")
		if err := db.exec(ctx, "DELETE FROM {table} WHERE id IN ("+list+")"); err != nil {
			return err
		}
	}
	return nil
}

func (db *sqlDatabase) BuildIndex(ctx context.Context, index Index) error {
	return db.exec(ctx, db.dialect.indexSQL(db.table, index, db.dialect.addIndex))
}

func (db *sqlDatabase) Settle(ctx context.Context) (int, error) {
	if err := db.exec(ctx, db.dialect.settle...); err != nil {
		return 0, err
	}
	count, err := db.value(ctx, "SELECT COUNT(*) FROM {table}")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

func (db *sqlDatabase) IndexBytes(ctx context.Context, index Index) (int64, error) {
	return db.size(ctx, db.dialect.indexBytes[db.dialect.storage(index)])
}

func (db *sqlDatabase) TableBytes(ctx context.Context, index Index) (int64, error) {
	return db.size(ctx, db.dialect.tableBytes[db.dialect.storage(index)])
}

func (db *sqlDatabase) size(ctx context.Context, query string) (int64, error) {
	text, err := db.value(ctx, query)
	size, _ := strconv.ParseInt(text, 10, 64)
	if err == nil && size <= 0 {
		err = errors.New("the server does not report it")
	}
	return size, err
}

// Notes are stored as hexadecimal, which needs no quoting in either dialect.
func (db *sqlDatabase) Note(ctx context.Context, name string) (note string, err error) {
	stored, err := db.value(ctx, fmt.Sprintf("SELECT note FROM {table}%s WHERE name = '%x'", notesSuffix, name))
	if err == nil && stored != "" {
		_, err = fmt.Sscanf(stored, "%x", &note)
	}
	return note, err
}

func (db *sqlDatabase) SetNote(ctx context.Context, name, value string) error {
	return db.exec(ctx,
		fmt.Sprintf("DELETE FROM {table}%s WHERE name = '%x'", notesSuffix, name),
		fmt.Sprintf("INSERT INTO {table}%s VALUES ('%x', '%x')", notesSuffix, name, value))
}

func (db *sqlDatabase) Drop(ctx context.Context) error {
	return db.exec(ctx, "DROP TABLE IF EXISTS {table}")
}

// Remove drops the notes last, since Clean finds a table by them.
func (db *sqlDatabase) Remove(ctx context.Context) error {
	if db.Ping(ctx) != nil { // An interrupted statement takes its connection with it.
		again, err := connect(ctx, db.address, db.table)
		if err != nil {
			return err
		}
		db.conn.close()
		db.conn = again.conn
	}
	return db.exec(ctx, "DROP TABLE IF EXISTS {table}", "DROP TABLE IF EXISTS {table}"+notesSuffix)
}

func (db *sqlDatabase) Ping(ctx context.Context) error { return db.exec(ctx, "SELECT 1") }

func (db *sqlDatabase) Close() { db.conn.close() }

func (db *sqlDatabase) Searcher(ctx context.Context) (Searcher, error) {
	conn, err := dial(ctx, db.address)
	if err != nil {
		return nil, err
	}
	client := &sqlDatabase{conn, db.address, db.dialect, db.table}
	if err := client.exec(ctx, db.dialect.session...); err != nil {
		conn.close()
		return nil, err
	}
	return &sqlSearcher{db: client}, nil
}

type sqlSearcher struct {
	db       *sqlDatabase
	prepared Search
}

func (s *sqlSearcher) Prepare(ctx context.Context, search Search) error {
	if search == s.prepared {
		return nil
	}
	s.prepared = search
	setup, query := s.db.dialect.SearchSQL(s.db.table, search)
	if err := s.db.exec(ctx, setup...); err != nil {
		return err
	}
	return s.db.conn.prepare(ctx, query, search.Half)
}

func (s *sqlSearcher) Search(ctx context.Context, query []float32, ids []int32) ([]int32, error) {
	return s.db.conn.search(ctx, query, ids)
}

func (s *sqlSearcher) Explain(ctx context.Context, query []float32) (Plan, error) {
	return s.db.conn.explain(ctx, query, s.db.table+indexSuffix)
}

func (s *sqlSearcher) Close() { s.db.Close() }
