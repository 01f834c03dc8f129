package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/vector/dataset"
)

// A Dialect is what an engine can do, and its SQL. Statements hold {placeholders}, which only
// ever take numbers and our own names.
type Dialect struct {
	Name string
	// BuildModes end with the engine's usual one, whose index the searches use.
	BuildModes []BuildMode
	// ScanModes is empty for an engine that cannot filter.
	ScanModes, Metrics []string
	// Storages are the storage engines to choose from, the default first.
	Storages []string
	// EFConstruction is the default, or zero where it cannot be set.
	EFConstruction   int
	MinM, MaxM       int
	MaxDim, MaxWidth int
	// MaxHalfDim is MaxDim in half precision, or zero where there is none.
	MaxHalfDim int
	// OneClient engines take one request at a time, and NoDelete ones cannot remove a row.
	OneClient, NoDelete bool
	// RowsPerSecond is a rough rate of loading and indexing a million rows of 100 dimensions at M=16, for estimates.
	RowsPerSecond map[BuildMode]float64

	// enable runs once, and session on every connection.
	enable, session []string
	// version gives one value, and settings a name and a value in each row.
	version, settings string
	// create makes the table, inlineIndex goes inside it or addIndex follows it, and settle follows a change.
	create, settle        []string
	inlineIndex, addIndex string
	// distance and indexedBy spell a metric in a search and in an index.
	distance, indexedBy map[dataset.Metric]string
	// tune runs before a search is prepared, and so does forceIndex or freePlanner. forceHint goes into the search.
	tune, forceIndex, freePlanner []string
	search, forceHint             string
	// indexBytes and tableBytes have a query for each storage engine.
	indexBytes, tableBytes map[string]string
	// lock marks our table as in use for as long as the connection lasts, and gives 1 unless another has.
	lock, listTables string
}

const (
	plainColumns = "id integer PRIMARY KEY, tag integer NOT NULL, region integer NOT NULL"
	// indexSuffix follows the table's name in the vector index's.
	indexSuffix = "_hnsw"
	// commonEFConstruction is pgvector's default. Every engine that has the option gets it, so that they build with like effort.
	commonEFConstruction = 64
)

func pgvector() *Dialect {
	return &Dialect{
		Name: "pgvector", BuildModes: []BuildMode{Incremental, Bulk}, ScanModes: ScanModes(), Metrics: dataset.Metrics(),
		EFConstruction: commonEFConstruction, MinM: 2, MaxM: 100, MaxDim: 2000, MaxHalfDim: 4000, MaxWidth: 1000,
		RowsPerSecond: map[BuildMode]float64{Incremental: 200, Bulk: 700},

		enable: []string{"CREATE EXTENSION IF NOT EXISTS vector"},
		// With one generic plan, the plan that EXPLAIN shows is the plan of every call.
		session: []string{"SET jit = off", "SET plan_cache_mode = force_generic_plan"},
		version: `SELECT extversion || ' on PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)
			FROM pg_extension WHERE extname = 'vector'`,
		settings: `SELECT name, current_setting(name) AS value FROM pg_settings WHERE name IN ('shared_buffers', 'work_mem',
			'maintenance_work_mem', 'max_parallel_maintenance_workers', 'max_wal_size', 'fsync', 'full_page_writes',
			'synchronous_commit', 'jit', 'default_transaction_isolation')`,
		create: []string{
			// Churn is measured without repair, so no vacuum may come between two of its rounds.
			"CREATE TABLE {table} (" + plainColumns + ", v {type}({dim}) NOT NULL) WITH (autovacuum_enabled = false)",
			"ALTER TABLE {table} ALTER COLUMN v SET STORAGE PLAIN",
			"CREATE INDEX ON {table} (tag)",
			"CREATE INDEX ON {table} (region)",
		},
		addIndex: "CREATE INDEX {index} ON {table} USING hnsw (v {type}_{indexed_by}_ops) " +
			"WITH (m = {m}, ef_construction = {ef_construction})",
		settle:      []string{"ANALYZE {table}"},
		distance:    map[dataset.Metric]string{dataset.Euclidean: "<->", dataset.Angular: "<=>", dataset.InnerProduct: "<#>"},
		indexedBy:   map[dataset.Metric]string{dataset.Euclidean: "l2", dataset.Angular: "cosine", dataset.InnerProduct: "ip"},
		tune:        []string{"SET hnsw.ef_search = {width}", "SET hnsw.iterative_scan = {scan}"},
		forceIndex:  []string{"SET enable_sort = off"},
		freePlanner: []string{"RESET enable_sort"},
		search:      "SELECT id FROM {table}{where} ORDER BY v {distance} $1 LIMIT {k}",
		indexBytes:  map[string]string{"": "SELECT pg_relation_size('{index}')"},
		tableBytes:  map[string]string{"": "SELECT pg_total_relation_size('{table}') - pg_relation_size('{index}')"},
		lock:        "SELECT pg_try_advisory_lock(hashtextextended('{table}', 0))::integer",
		listTables:  "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
	}
}

// mysqlFamily is what MariaDB and AliSQL share. Their search goes on past rows that a filter drops, in order, and cannot be told otherwise.
func mysqlFamily(name string, rowsPerSecond float64) *Dialect {
	return &Dialect{
		Name: name, BuildModes: []BuildMode{Incremental}, ScanModes: []string{ScanStrict}, Storages: []string{"InnoDB"},
		Metrics: []string{string(dataset.Euclidean), string(dataset.Angular)},
		MinM:    3, MaxM: 200, MaxDim: 16383, MaxWidth: 10000,
		RowsPerSecond: map[BuildMode]float64{Incremental: rowsPerSecond},

		// AliSQL needs this isolation level, and it is PostgreSQL's default. A connection may idle for a day while another target builds.
		session:     []string{"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "SET autocommit = 1, wait_timeout = 2000000"},
		version:     "SELECT SUBSTRING_INDEX(VERSION(), '-MariaDB', 1)",
		create:      []string{"CREATE TABLE {table} (" + plainColumns + ", v VECTOR({dim}) NOT NULL, KEY (tag), KEY (region){inline_index}) ENGINE={storage}"},
		inlineIndex: ", VECTOR INDEX {index} (v) M={m} DISTANCE={indexed_by}",
		settle:      []string{"ANALYZE TABLE {table}"},
		distance:    map[dataset.Metric]string{dataset.Euclidean: "VEC_DISTANCE_EUCLIDEAN", dataset.Angular: "VEC_DISTANCE_COSINE"},
		indexedBy:   map[dataset.Metric]string{dataset.Euclidean: "euclidean", dataset.Angular: "cosine"},
		forceHint:   " FORCE INDEX ({index})",
		search:      "SELECT id FROM {table}{hint}{where} ORDER BY {distance}(v, CAST(? AS BINARY)) LIMIT {k}",
		lock:        "SELECT GET_LOCK('{table}', 0)",
		listTables:  "SHOW TABLES",
	}
}

const mysqlSettings = `SHOW VARIABLES WHERE Variable_name IN ('innodb_buffer_pool_size', 'key_buffer_size', 'innodb_doublewrite',
	'innodb_flush_log_at_trx_commit', 'innodb_flush_method', 'log_bin', 'transaction_isolation', `

func mariaDB() *Dialect {
	// Table names are random, so the database's, which file names spell in their own way, can be left out.
	const tablespace = "SELECT SUM(FILE_SIZE) FROM information_schema.INNODB_SYS_TABLESPACES WHERE NAME LIKE '%/{table}"
	const myISAM = " FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = '{table}'"
	d := mysqlFamily("mariadb", 150)
	d.Storages = append(d.Storages, "MyISAM")
	// A cached answer would time the cache.
	d.session = append(d.session, "SET SESSION query_cache_type = OFF")
	d.settings = mysqlSettings + "'mhnsw_max_cache_size')"
	d.tune = []string{"SET mhnsw_ef_search = {width}"}
	d.indexBytes = map[string]string{"InnoDB": tablespace + "#i#%'", "MyISAM": "SELECT INDEX_LENGTH" + myISAM}
	d.tableBytes = map[string]string{"InnoDB": tablespace + "'", "MyISAM": "SELECT DATA_LENGTH" + myISAM}
	return d
}

// aliSQL follows AliSQL's manual and source. It has never been run against a server.
func aliSQL() *Dialect {
	const tablespace = "SELECT SUM(s.FILE_SIZE) FROM information_schema.INNODB_TABLESPACES s, information_schema.INNODB_TABLES t " +
		"WHERE t.NAME LIKE '%/{table}' AND "
	d := mysqlFamily("alisql", 55)
	d.settings = mysqlSettings + "'vidx_hnsw_cache_size')"
	d.tune = []string{"SET vidx_hnsw_ef_search = {width}"}
	d.indexBytes = map[string]string{"InnoDB": tablespace + "s.NAME LIKE CONCAT('%/vidx_', LPAD(LOWER(HEX(t.TABLE_ID)), 16, '0'), '%')"}
	d.tableBytes = map[string]string{"InnoDB": tablespace + "s.SPACE = t.SPACE"}
	return d
}

// Lookup returns the dialect of an engine's name or a URL's scheme, or nil. A
// mysql:// server is taken for MariaDB until it has been asked.
func Lookup(name string) *Dialect {
	switch name {
	case "pgvector", "postgres", "postgresql":
		return pgvector()
	case "mariadb", "mysql":
		return mariaDB()
	case "alisql":
		return aliSQL()
	case ExactName:
		return exactDialect()
	}
	return nil
}

// Schemes lists the schemes of the URLs that Open takes.
func Schemes() []string { return []string{"postgres", "postgresql", "mysql", "mariadb", "alisql"} }

// UsualMode is the build mode whose index the searches use.
func (d *Dialect) UsualMode() BuildMode { return d.BuildModes[len(d.BuildModes)-1] }

// Refuses says why the engine cannot build an index, or is nil.
func (d *Dialect) Refuses(index Index) error {
	switch {
	case !slices.Contains(d.Metrics, string(index.Metric)):
		return fmt.Errorf("%s has no %s distance, only %s", d.Name, index.Metric, strings.Join(d.Metrics, " and "))
	case index.Half && index.Dim > d.MaxHalfDim:
		return fmt.Errorf("%s indexes at most %d dimensions, even in half precision", d.Name, d.MaxHalfDim)
	case !index.Half && index.Dim > d.MaxDim && d.MaxHalfDim > d.MaxDim:
		return fmt.Errorf("%s indexes at most %d dimensions in single precision, and %d with --precision half",
			d.Name, d.MaxDim, d.MaxHalfDim)
	case !index.Half && index.Dim > d.MaxDim:
		return fmt.Errorf("%s indexes at most %d dimensions", d.Name, d.MaxDim)
	case index.M < d.MinM || index.M > d.MaxM:
		return fmt.Errorf("%s takes M from %d to %d", d.Name, d.MinM, d.MaxM)
	case index.EFConstruction != 0 && d.EFConstruction == 0:
		return fmt.Errorf("%s has no ef_construction", d.Name)
	case index.EFConstruction != 0 && index.EFConstruction < 2*index.M:
		return fmt.Errorf("%s needs an ef_construction of at least twice M", d.Name)
	case index.Storage != "" && !slices.Contains(d.Storages, index.Storage):
		return fmt.Errorf("%s has no %s storage", d.Name, index.Storage)
	}
	return nil
}

// efConstruction is zero where it cannot be set.
func (d *Dialect) efConstruction(index Index) int {
	if d.EFConstruction == 0 {
		return 0
	}
	return cmp.Or(index.EFConstruction, max(d.EFConstruction, 2*index.M))
}

// IndexSettings says how the engine builds an index, for a manifest.
func (d *Dialect) IndexSettings(index Index) map[string]string {
	settings := map[string]string{"precision": "single"}
	if index.Half {
		settings["precision"] = "half"
	}
	if effort := d.efConstruction(index); effort > 0 {
		settings["ef_construction"] = strconv.Itoa(effort)
	}
	return settings
}

func (d *Dialect) storage(index Index) string {
	if index.Storage == "" && len(d.Storages) > 0 {
		return d.Storages[0]
	}
	return index.Storage
}

// fill replaces placeholders, given as pairs of name and value, and then {table} and {index}.
func fill(table, statement string, pairs ...string) string {
	statement = strings.NewReplacer(pairs...).Replace(statement)
	return strings.NewReplacer("{table}", table, "{index}", table+indexSuffix).Replace(statement)
}

func (d *Dialect) indexSQL(table string, index Index, statement string) string {
	column := "vector"
	if index.Half {
		column = "halfvec"
	}
	return fill(table, strings.ReplaceAll(statement, "{inline_index}", d.inlineIndex),
		"{type}", column, "{dim}", strconv.Itoa(index.Dim), "{m}", strconv.Itoa(index.M), "{indexed_by}", d.indexedBy[index.Metric],
		"{storage}", d.storage(index), "{ef_construction}", strconv.Itoa(d.efConstruction(index)))
}

// SearchSQL returns the statements that set a connection up for a search, and the search.
func (d *Dialect) SearchSQL(table string, search Search) (setup []string, query string) {
	planner, hint, where := d.freePlanner, "", ""
	if search.ForceIndex {
		planner, hint = d.forceIndex, d.forceHint
	}
	if search.Filter.Kind != "" {
		where = fmt.Sprintf(" WHERE %s < %d", search.Filter.Column(), search.Filter.Percent)
	}
	for _, statement := range slices.Concat(d.tune, planner) {
		setup = append(setup, fill(table, statement, "{width}", strconv.Itoa(search.Width), "{scan}", cmp.Or(search.Scan, ScanOff)))
	}
	return setup, fill(table, d.search, "{hint}", hint, "{where}", where, "{distance}", d.distance[search.Metric], "{k}", strconv.Itoa(search.K))
}
