package schemas

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func TestARecordDecoderAgreesWithDecodeRecord(t *testing.T) {
	number := rapid.SampledFrom([]string{"1", "2.5e-9", "-0", "7", "null", "01", "1.", "+1", "NaN", "Inf", "0x10", "1e999", " 3", `"4"`, "", "1]"})
	head := rapid.SampledFrom([]string{`"case":"a"`, `"case":"b","params":{"n":8}`, `"case":"x,\"values\":[1]"`, `"case":"a","status":"failed"`, `"case":""`})
	tail := rapid.SampledFrom([]string{`}`, `,"exact":true}`, `,"samples":[1]}`, `,"values":[2]}`, `,"run":"q"}`, ``})
	var decoder RecordDecoder
	property.Check(t, func(t *rapid.T) {
		for range 30 {
			run := rapid.SampledFrom([]string{"r1", "r2"}).Draw(t, "run")
			line := fmt.Appendf(nil, `{"run":"%s",%s,"metric":"time","unit":"s","better":"lower","values":[%s]%s`,
				run, head.Draw(t, "head"), strings.Join(rapid.SliceOfN(number, 0, 2).Draw(t, "values"), ","), tail.Draw(t, "tail"))
			var got, want Record
			gotFaults, wantFaults := decoder.Decode(line, rapid.SampledFrom([]string{run, "r1"}).Draw(t, "guess"), &got), DecodeRecord(line, &want)
			gotText, _ := json.Marshal(got)
			wantText, _ := json.Marshal(want)
			if len(gotFaults) != len(wantFaults) || string(gotText) != string(wantText) {
				t.Fatalf("%s gave %s %v, want %s %v", line, gotText, gotFaults, wantText, wantFaults)
			}
		}
	})
	if len(decoder.known) == 0 {
		t.Error("it remembered no line")
	}
}
