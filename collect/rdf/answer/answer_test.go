package answer

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/collect/rdf/turtle"
	"benchpub/internal/testkit/property"
)

func TestValuesCompareByMeaning(t *testing.T) {
	typed := turtle.Typed
	for _, c := range []struct {
		a, b turtle.Term
		same bool
	}{
		{typed("98000", "int"), typed("+098000", "integer"), true},
		{typed("1.25E2", "double"), typed("125", "integer"), true},
		{typed("12345678.949999999", "double"), typed("12345678.950000001", "decimal"), true},
		{typed("1234567.89", "double"), typed("1.23457e+06", "double"), false},
		{typed("12345678901234567890", "integer"), typed("12345678901234567891", "integer"), false},
		{typed("0.1", "float"), typed("0.10000000149011612", "float"), true},
		{typed("INF", "double"), typed("1e300", "double"), false},
		{typed("-0.0", "double"), typed("0", "integer"), true},
		{typed("1", "integer"), typed("1", "string"), false},
		{typed("1", "boolean"), typed("true", "boolean"), true},
		{typed("2020-01-01T01:00:00.0+01:00", "dateTime"), typed("2020-01-01T00:00:00Z", "dateTime"), true},
		{typed("2020-01-01T24:00:00", "dateTime"), typed("2020-01-02T00:00:00", "dateTime"), true},
		{typed("2020-01-01T10:00:00+00:00", "dateTimeStamp"), typed("2020-01-01T10:00:00Z", "dateTime"), true},
		{typed("2020-01-01T10:00:00", "dateTime"), typed("2020-01-01T10:00:00Z", "dateTime"), false},
		{typed("10:00:00.500000+00:00", "time"), typed("10:00:00.5Z", "time"), true},
		{typed("10:00:00+01:00", "time"), typed("10:00:00Z", "time"), false},
		{typed("2020+00:00", "gYear"), typed("2020Z", "gYear"), true},
		{typed("2020-01-01+00:00", "date"), typed("2020-01-01Z", "date"), true},
		{typed("2020-01-01", "date"), typed("2020-01-01Z", "date"), false},
		{typed("PT36H0.50S", "dayTimeDuration"), typed("P1DT12H0.5S", "duration"), true},
		{typed("P14M", "duration"), typed("P1Y2MT0.0S", "duration"), true},
		{typed("-PT0S", "duration"), typed("P0D", "duration"), true},
		{typed("P1M", "duration"), typed("P30D", "duration"), false},
		{typed("-PT1M", "duration"), typed("PT1M", "duration"), false},
		{typed("0aFF", "hexBinary"), typed("0aff", "hexBinary"), true},
		{typed("x:a", "string"), turtle.Term{Kind: turtle.Literal, Value: "x:a"}, true},
		{typed("x:a", "string"), turtle.Resource("x:a"), false},
		{typed("", "string"), turtle.Term{}, false},
	} {
		a, b := ValueOf(c.a), ValueOf(c.b)
		if a.Equal(b) != c.same || (a.Text == b.Text) != c.same {
			t.Errorf("%v and %v: equal %v, texts %s and %s", c.a, c.b, a.Equal(b), a.Text, b.Text)
		}
	}
}

// scores makes rows from words such as "a9": a name and its score.
func scores(words string) Answer {
	made := Answer{Columns: []string{"name", "score"}}
	for word := range strings.FieldsSeq(words) {
		made.Rows = append(made.Rows, Row{String(word[:1]), Integer(int(word[1] - '0'))})
	}
	return made
}

func TestOrderMattersExceptAmongTies(t *testing.T) {
	order := Order{By: []string{"score"}, Limit: 4}
	known := Reference{scores("a9 b7 c7 d5 e5"), order, true}
	observed := Reference{scores("a9 b7 c7 d5"), order, false}
	for got, want := range map[string][2]bool{
		"a9 b7 c7 d5": {true, true},
		"a9 c7 b7 e5": {true, true},
		"a9 b7 c7 z5": {false, true},
		"a9 b7 b7 d5": {false, false},
		"b7 a9 c7 d5": {false, false},
		"a9 b7 c7":    {false, false},
		"":            {false, false},
	} {
		for i, reference := range []Reference{known, observed} {
			if err := reference.Check(scores(got)); (err == nil) != want[i] {
				t.Errorf("%q against reference %d: %v", got, i, err)
			}
		}
	}
	other := Reference{scores("a9 c7 b7 e5"), order, false}
	if observed.Digest() != other.Digest() {
		t.Error("answers that agree have different digests")
	}
}

func TestShuffledNoisyRowsAgreeAndAChangedOneDoesNot(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want, got := Reference{Answer: Answer{Columns: []string{"name", "sum"}}}, Reference{Answer: Answer{Columns: []string{"sum", "name"}}}
		for _, cents := range rapid.SliceOfN(rapid.IntRange(1, 5e9), 1, 20).Draw(t, "cents") {
			name, sum := String(rapid.StringMatching("[ab]").Draw(t, "name")), float64(cents)/100
			want.Rows = append(want.Rows, Row{name, Double(sum)})
			got.Rows = append(got.Rows, Row{Double(sum * (1 + rapid.Float64Range(-1e-13, 1e-13).Draw(t, "noise"))), name})
		}
		got.Rows = rapid.Permutation(got.Rows).Draw(t, "order")
		if err := want.Check(got.Answer); err != nil || want.Digest() != got.Digest() {
			t.Fatalf("error %v, digests %s and %s", err, want.Digest(), got.Digest())
		}
		got.Rows[0][0] = Double(got.Rows[0][0].number * (1 + 1e-7))
		if want.Check(got.Answer) == nil || want.Digest() == got.Digest() {
			t.Fatal("a changed number went unnoticed")
		}
	})
}

func TestTypeDifferencesAreListedApart(t *testing.T) {
	want := Reference{Answer: Answer{[]string{"n"}, []Row{{Integer(3)}}}}
	got := Answer{[]string{"n"}, []Row{{ValueOf(turtle.Typed("3", "int"))}}}
	err, listed := want.Check(got), want.TypeDifferences(got)
	if err != nil || !slices.Equal(listed, []TypeDifference{{"n", "int", "integer"}}) {
		t.Errorf("got %v, %q", err, listed)
	}
}

func TestFingerprintsIgnoreSpellingOnly(t *testing.T) {
	read := func(document string) Fingerprint {
		fingerprint, err := ReadFingerprint(strings.NewReader(document))
		if err != nil {
			t.Fatal(err)
		}
		return fingerprint
	}
	want := read(`_:a <x:p> 1.50 . _:b <x:p> 1.50 . <x:s> <x:p> "t" .`)
	for document, same := range map[string]bool{
		`<x:s> <x:p> "t", "t" . [] <x:p> 1.5e0 . [] <x:p> 1.5 .`: true,
		`<x:s> <x:p> "t" . _:a <x:p> 1.5, 1.5 .`:                 false,
		`<x:s> <x:p> "u" . [] <x:p> 1.5 . [] <x:p> 1.5 .`:        false,
	} {
		if err := want.Check(read(document)); (err == nil) != same {
			t.Errorf("%s: %v", document, err)
		}
	}
}

func TestContrastShowsTheTripleThatChanged(t *testing.T) {
	const want = `<x:a> <x:p> 1 . <x:b> <x:p> 1234.56789e0 .`
	for got, shown := range map[string]string{
		`<x:c> <x:p> 2 . <x:b> <x:p> 1.234568e+03 . <x:a> <x:p> 1 .`: "it has (<x:b>, <x:p>, 1234.568) in place of (<x:b>, <x:p>, 1234.56789)",
		`<x:b> <x:p> 1234.56789 .`:                                   "it lacks (<x:a>, <x:p>, 1)",
		want + ` <x:c> <x:p> 2 .`:                                    "it also has (<x:c>, <x:p>, 2)",
		want:                                                         "",
	} {
		if found := Contrast(strings.NewReader(want), strings.NewReader(got)); found != shown {
			t.Errorf("%s: got %q", got, found)
		}
	}
}
