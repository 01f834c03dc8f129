package schemas

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func schemaFields() []string { return slices.Sorted(maps.Keys(RecordSchema().Properties)) }

func TestRecordTypeHasTheSchemasFields(t *testing.T) {
	var fields []string
	for _, typ := range []reflect.Type{reflect.TypeFor[Record](), reflect.TypeFor[Detail]()} {
		for field := range typ.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				fields = append(fields, name)
			}
		}
	}
	if slices.Sort(fields); !slices.Equal(fields, schemaFields()) {
		t.Errorf("Go has %v\nschema has %v", fields, schemaFields())
	}
}

// Every field takes every kind of value in turn, under each kind of status.
func TestFastPathAgreesWithSchema(t *testing.T) {
	absent := struct{}{}
	candidates := []any{
		absent, nil, "", "x", "ok", "failed", "lower", "lost", strings.Repeat("n", MaxNameBytes+1), true, 0, 3, -1, 0.5,
		[]any{}, []any{nil}, []any{1.5}, []any{"1"}, []any{[]any{1}},
		map[string]any{}, map[string]any{"a": 1}, map[string]any{"": 1}, map[string]any{"a": nil},
		map[string]any{"a": []any{}}, map[string]any{"a": strings.Repeat("n", MaxNameBytes+1)},
	}
	for _, status := range []string{"ok", "skipped"} {
		for _, field := range append(schemaFields(), "unknown", "Case") {
			for _, candidate := range candidates {
				object := map[string]any{"case": "c", "metric": "m", "unit": "s", "better": "lower", "values": []any{1}, "status": status}
				if object[field] = candidate; candidate == absent {
					delete(object, field)
				}
				line, _ := json.Marshal(object)
				fast, slow := DecodeRecord(line, new(Record)), Validate(RecordSchema, line)
				beyondSchema := fast != nil && strings.Contains(fast[0].Message, "as long as")
				if (fast == nil) != (slow == nil) && !beyondSchema {
					t.Errorf("%.200s\nfast path: %v\nschema: %v", line, fast, slow)
				}
			}
		}
	}
}

func TestRecordsSurviveJSON(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.StringN(1, 20, -1)
		want := Record{Case: name.Draw(t, "case"), Metric: "m", Unit: "s", Better: Higher, Status: StatusFailed}
		for key, value := range rapid.MapOf(name, rapid.OneOf(rapid.String().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny())).Draw(t, "params") {
			want.Params = want.Params.With(key, value)
		}
		want.Values = rapid.SliceOf(rapid.OneOf(rapid.Float64(), rapid.Just(Missing()))).Draw(t, "values")
		want.Edit().Calls = rapid.Int64Min(1).Draw(t, "calls")
		line, err := json.Marshal(&want)
		if err != nil {
			t.Fatal(err)
		}
		var got Record
		if faults := DecodeRecord(line, &got); faults != nil {
			t.Fatalf("%s: %v", line, faults)
		}
		same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
		if got.CellKey() != want.CellKey() || !slices.EqualFunc(got.Values, want.Values, same) || got.Detail().Calls != want.Extra.Calls {
			t.Fatalf("got %+v from %s", got, line)
		}
	})
}

func TestEveryFaultIsListedWithItsField(t *testing.T) {
	faults := DecodeRecord([]byte(`{"case":"c","unit":"s","better":"faster","values":[1,"2"],"parms":{}}`), new(Record))
	var got []string
	for _, fault := range faults {
		got = append(got, fault.Error())
	}
	want := []string{
		"missing properties: 'metric'",
		"unknown field 'parms': check its spelling, or remove it",
		`better: value must be one of "lower", "higher", "neither" (found "faster")`,
		"values/1: expected number or null, but got string",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParamKeysDoNotCollide(t *testing.T) {
	if (Params{}).With("a", "1 b=2").Key() == (Params{}).With("a", 1).With("b", 2).Key() {
		t.Error("different sets share a key")
	}
	if (Params{}).With("b", 2).With("a", "1").Key() != (Params{}).With("a", 1).With("b", 2.0).Key() {
		t.Error("equal sets have different keys")
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(n int) []byte { return []byte(strings.Repeat("[", n) + strings.Repeat("]", n)) }
	if CheckDepth(nested(MaxJSONDepth)) != nil || CheckDepth(nested(MaxJSONDepth+1)) == nil {
		t.Error("the limit is off by one")
	}
	if err := CheckDepth([]byte(`["\"` + strings.Repeat("[", 999) + `"]`)); err != nil {
		t.Errorf("brackets in a string: %v", err)
	}
}

func FuzzDecodeRecord(f *testing.F) {
	f.Add([]byte(`{"case":"c","params":{"n":1},"metric":"m","unit":"s","better":"lower","values":[1,null],"calls":3}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		if DecodeRecord(line, new(Record)) == nil && Validate(RecordSchema, line) != nil {
			t.Fatal("the fast path took what the schema refuses")
		}
	})
}

func TestANameIsMeasuredAsItWillBeStored(t *testing.T) {
	for name, faults := range map[string]int{strings.Repeat("é", MaxNameBytes/2): 0, strings.Repeat("\xdf", MaxNameBytes/2): 1} {
		record := Record{Case: name, Metric: "time", Unit: "s", Better: Lower, Values: Values{1}}
		if got := record.Check(); len(got) != faults {
			t.Errorf("%.10q has the faults %v", name, got)
		}
	}
}
