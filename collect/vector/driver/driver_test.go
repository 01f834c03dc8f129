package driver

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/vector/dataset"
)

func TestPostgresPlans(t *testing.T) {
	limit := func(child string) string {
		return `[{"Plan": {"Node Type": "Limit", "Plan Rows": 10, "Plans": [` + child + `]}}]`
	}
	for text, want := range map[string]Plan{
		limit(`{"Node Type": "Index Scan", "Index Name": "t_hnsw", "Order By": "(v <-> $1)"}`):                        {true, "Limit over Index Scan"},
		limit(`{"Node Type": "Sort", "Plans": [{"Node Type": "Seq Scan", "Relation Name": "t_hnsw"}]}`):               {false, "Limit over Sort over Seq Scan"},
		limit(`{"Node Type": "Sort", "Plans": [{"Node Type": "Index Scan", "Index Name": "t_hnsw_tag_idx"}]}`):        {false, "Limit over Sort over Index Scan"},
		limit(`{"Node Type": "Sort", "Plans": [{"Node Type": "Index Scan", "Index Name": "t_hnsw", "Filter": "x"}]}`): {false, "Limit over Sort over Index Scan"},
	} {
		if got, err := parsePostgresPlan(text, "t_hnsw"); err != nil || got != want {
			t.Errorf("%s: %v, %v", text, got, err)
		}
		for cut := range len(text) {
			if _, err := parsePostgresPlan(text[:cut], "t_hnsw"); err == nil {
				t.Fatalf("%q was read as a plan", text[:cut])
			}
		}
	}
}

func TestMySQLPlans(t *testing.T) {
	mariaDB := strings.Fields("id select_type table type possible_keys key key_len ref rows Extra")
	aliSQL := strings.Fields("id select_type table partitions type possible_keys key key_len ref rows filtered Extra")
	for _, c := range []struct {
		columns []string
		row     string
		want    Plan
	}{
		{mariaDB, "1|SIMPLE|t|index||t_hnsw|194||10|", Plan{true, "type index, key hnsw"}},
		{mariaDB, "1|SIMPLE|t|range|t_hnsw,tag|tag|4||30|Using filesort", Plan{false, "type range, key tag, Using filesort"}},
		{aliSQL, "1|SIMPLE|t||index|tag|t_hnsw|194||900|100.00|Using where", Plan{true, "type index, key hnsw, Using where"}},
		{aliSQL, "1|SIMPLE|t||ALL|||||900|100.00|Using filesort", Plan{false, "type ALL, key none, Using filesort"}},
	} {
		if got, err := parseMySQLPlan(result{c.columns, [][]string{strings.Split(c.row, "|")}}, "t_hnsw"); err != nil || got != c.want {
			t.Errorf("%s: %v, %v", c.row, got, err)
		}
	}
	if _, err := parseMySQLPlan(result{[]string{"EXPLAIN"}, [][]string{{"-> Index scan using t_hnsw"}}}, "t_hnsw"); err == nil {
		t.Error("a plan in another format was accepted")
	}
}

func TestServersAreToldApart(t *testing.T) {
	for variable, want := range map[string]string{
		"mhnsw_ef_search=20": "mariadb", "vidx_disabled=OFF": "alisql",
		"vidx_disabled=ON": "SET GLOBAL vidx_disabled = OFF", "version=10.11.6-MariaDB": "(10.11.6-MariaDB) has no vector index",
	} {
		dialect, err := mySQLDialect(result{rows: [][]string{strings.Split(variable, "=")}})
		if err == nil && dialect.Name != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, %v", variable, dialect, err)
		}
	}
}

// No AliSQL server is at hand, so its statements are pinned to the forms in its manual.
func TestAliSQLStatements(t *testing.T) {
	d := Lookup("alisql")
	create := d.indexSQL("t", Index{Metric: dataset.Angular, Dim: 3, M: 6}, d.create[0])
	if !strings.HasSuffix(create, "v VECTOR(3) NOT NULL, KEY (tag), KEY (region), VECTOR INDEX t_hnsw (v) M=6 DISTANCE=cosine) ENGINE=InnoDB") {
		t.Error(create)
	}
	setup, query := d.SearchSQL("t", Search{Metric: dataset.Angular, K: 10, Width: 40, Filter: dataset.Filter{Kind: dataset.Uncorrelated, Percent: 10}, ForceIndex: true})
	if !slices.Equal(setup, []string{"SET vidx_hnsw_ef_search = 40"}) ||
		query != "SELECT id FROM t FORCE INDEX (t_hnsw) WHERE tag < 10 ORDER BY VEC_DISTANCE_COSINE(v, CAST(? AS BINARY)) LIMIT 10" {
		t.Error(setup, query)
	}
	refuses := func(m int, storage string) bool {
		return d.Refuses(Index{Metric: dataset.Angular, Dim: 3, M: m, Storage: storage}) != nil
	}
	if !strings.HasSuffix(d.session[0], "READ COMMITTED") || refuses(6, "") || !refuses(6, "MyISAM") || !refuses(2, "") {
		t.Error("AliSQL's limits are not kept")
	}
}

func TestMySQLAddress(t *testing.T) {
	address, _ := url.Parse("mysql://app:p%40ss%2Fword@[::1]/shop?tls=skip-verify")
	config, err := mySQLConfig(address)
	if err != nil || config.Addr != "[::1]:3306" || config.Passwd != "p@ss/word" || config.DBName != "shop" || config.TLSConfig != "skip-verify" {
		t.Errorf("%+v, %v", config, err)
	}
	address.Path = ""
	if _, err := mySQLConfig(address); err == nil || !strings.Contains(err.Error(), "names no database") {
		t.Error(err)
	}
}

func TestCopyFormat(t *testing.T) {
	var out bytes.Buffer
	err := writeCopy(&out, false, slices.Values([]dataset.Row{{ID: 258, Tag: 58, Region: 7, Vector: []float32{1}}}))
	const row = "\x00\x04" + "\x00\x00\x00\x04\x00\x00\x01\x02" + "\x00\x00\x00\x04\x00\x00\x00\x3a" + "\x00\x00\x00\x04\x00\x00\x00\x07" +
		"\x00\x00\x00\x08\x00\x01\x00\x00\x3f\x80\x00\x00"
	if err != nil || out.String()[19:] != row+"\xff\xff" {
		t.Errorf("%q, %v", out.String(), err)
	}
}
