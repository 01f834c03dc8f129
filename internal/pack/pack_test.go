package pack

import (
	"bytes"
	"io/fs"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
	"benchpub/schemas"
)

type files map[string][]byte

func (f files) folder() *Folder {
	return NewFolder(func(path string) ([]byte, error) {
		if f[path] == nil {
			return nil, fs.ErrNotExist
		}
		return f[path], nil
	})
}

func packed(t rapid.TB, records []schemas.Record) files {
	var catalog Catalog
	medians, err := catalog.Reduce(records)
	if err != nil {
		t.Fatal(err)
	}
	f := files{medians.Cells.Path(): catalog.CellsFile(medians.Cells)}
	f["r/"+MediansFile], _ = EncodeMedians(&schemas.Manifest{ID: "r"}, medians)
	f["r/"+RoundsFile], _ = EncodeRounds(records)
	return f
}

func TestAnyFloatsComeBackBitForBit(t *testing.T) {
	value := rapid.OneOf(
		rapid.Map(rapid.Uint64(), math.Float64frombits),
		rapid.Map(rapid.IntRange(-99999, 99999), func(n int) float64 { return float64(n) * 1e-9 }),
		rapid.SampledFrom([]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64}),
	)
	property.Check(t, func(t *rapid.T) {
		lists := rapid.SliceOf(rapid.SliceOf(value)).Draw(t, "lists")
		var n numbers
		for _, list := range lists {
			n.add(list)
		}
		for _, list := range lists {
			got, err := n.next(nil)
			if err != nil || len(got) != len(list) {
				t.Fatal(got, err)
			}
			for i := range list {
				if math.Float64bits(got[i]) != math.Float64bits(list[i]) {
					t.Fatalf("%v came back as %v", list[i], got[i])
				}
			}
		}
	})
}

func sample() []schemas.Record {
	base := schemas.Record{Suite: "s", Target: "t", Case: "a", Metric: "time", Unit: "s", Better: schemas.Lower, Status: schemas.StatusOK}
	timed, failed, sized, timeline := base, base, base, base
	timed.Values, timed.Params, timed.Paired = schemas.Values{3e-9, math.NaN(), 1e-9, 2e-9}, schemas.Params{}.With("n", 8), true
	failed.Case, failed.Status, failed.Values, failed.Extra = "b", schemas.StatusFailed, schemas.Values{}, &schemas.Detail{Reason: "no"}
	sized.Metric, sized.Values, sized.Digest, sized.Extra = "size", schemas.Values{7}, "d", &schemas.Detail{Basis: "heap", Low: new(0.0)}
	timeline.Metric, timeline.Values, timeline.Extra = "cpu", schemas.Values{1, 2}, &schemas.Detail{At: schemas.Values{0, 1}}
	return []schemas.Record{timed, failed, sized, timeline}
}

func TestARunComesBackWhole(t *testing.T) {
	folder := packed(t, sample()).folder()
	records, err := folder.Records("r")
	got, _ := marshal(records)
	if want, _ := marshal(sample()); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%v\n got %s\nwant %s", err, got, want)
	}
	medians, _ := folder.Medians("r")
	if text, _ := marshal(schemas.Values(medians.Values)); string(text) != "[2e-9,null,7,null]" {
		t.Errorf("medians %s", text)
	}
	if again, _ := folder.Reduce(records); again.Cells != medians.Cells {
		t.Error("the same cells are held twice")
	}
}

func TestEveryFieldOfACellTellsRunsApart(t *testing.T) {
	cell := cellOf(&sample()[0])
	for field := range reflect.TypeFor[schemas.Record]().Fields() {
		other := sample()[0]
		switch value := reflect.ValueOf(&other).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.String:
			value.SetString("other")
		case reflect.Bool:
			value.SetBool(!value.Bool())
		case reflect.Slice:
			value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		case reflect.Pointer:
			value.Set(reflect.New(value.Type().Elem()))
		default:
			t.Fatalf("say how to vary %s", field.Name)
		}
		if describes(cell, &other) != reflect.DeepEqual(cell, cellOf(&other)) {
			t.Errorf("describes and cellOf disagree about %s", field.Name)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	whole := packed(t, sample())
	for path, data := range whole {
		for at := len(opening) + 16; at < len(data)-8; at += 7 { // past gzip's header, which no checksum covers
			whole[path] = data[:at]
			if _, err := whole.folder().Records("r"); err == nil || !strings.Contains(err.Error(), path) {
				t.Fatalf("%s cut at %d: %v", path, at, err)
			}
		}
		whole[path] = data
	}
	property.Check(t, func(t *rapid.T) {
		part := func() []byte { return rapid.SliceOf(rapid.Byte()).Draw(t, "part") }
		whole["r/"+RoundsFile] = encodeFile([]byte("[]"), part(), part(), part())
		if records, err := whole.folder().Records("r"); err == nil && len(records) != len(sample()) {
			t.Fatal(records)
		}
	})
}

func TestShortDecimalsTakeUnderThreeBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]schemas.Record, 2000)
	for i := range records {
		records[i] = schemas.Record{Case: strconv.Itoa(i), Metric: "time", Unit: "s", Better: schemas.Lower}
		for range 10 {
			records[i].Values = append(records[i].Values, math.Round(5000*(1+0.02*random.NormFloat64()))*1e-9)
		}
	}
	if size := len(packed(t, records)["r/"+RoundsFile]); size > 3*10*len(records) {
		t.Errorf("%d bytes for %d values", size, 10*len(records))
	}
}
