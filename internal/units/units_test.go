package units

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func TestNormalize(t *testing.T) {
	for _, c := range []struct {
		given, stored string
		factor        float64
	}{
		{"ns/op", "s", 1e-9}, {"µs", "s", 1e-6}, {"B/op", "bytes", 1}, {"MiB", "bytes", 1 << 20}, {"MB/s", "bytes/s", 1e6},
		{"Mb/s", "Mb/s", 1}, {"ops/ms", "ops/s", 1e3}, {"op/sec", "ops/s", 1}, {"%", "ratio", 0.01},
		{"allocs/op", "allocs/op", 1}, {"ns/GC", "s/GC", 1e-9}, {"frames", "frames", 1},
	} {
		if stored, factor := Normalize(c.given); stored != c.stored || math.Abs(factor/c.factor-1) > 1e-12 {
			t.Errorf("%s gave %s × %g", c.given, stored, factor)
		}
		if again, factor := Normalize(c.stored); again != c.stored || factor != 1 {
			t.Errorf("the stored unit %s changed again, to %s × %g", c.stored, again, factor)
		}
	}
}

func TestFormat(t *testing.T) {
	for want, got := range map[string]string{
		"81.0 µs": Format(8.1e-5, "s"), "1.00 ms": Format(0.0009997, "s"), "0.250 ns": Format(2.5e-10, "s"), "0 s": Format(0, "s"),
		"1.50 MiB/s": Format(1.5*(1<<20), "bytes/s"), "41.2k ops/s": Format(41200, "ops/s"), "96.6%": Format(0.966, "ratio"),
		"3 allocs/op": Format(3, "allocs/op"), "12": Format(12, "count"), "-2.50 s": Format(-2.5, "s"),
		"+199%": FormatChange(199), "3.50×": FormatChange(250), "2.50× to 4.50×": FormatBounds(250, 150, 350),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFormattedValuesReadBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		value := math.Pow(10, rapid.Float64Range(-14, 18).Draw(t, "exponent"))
		text := Format(value, rapid.SampledFrom([]string{Seconds, Bytes}).Draw(t, "unit"))
		number, unit, _ := strings.Cut(text, " ")
		parsed, _ := strconv.ParseFloat(number, 64)
		if _, factor := Normalize(unit); math.Abs(parsed*factor/value-1) > 0.006 {
			t.Fatalf("%g was spelled %s", value, text)
		}
	})
}
