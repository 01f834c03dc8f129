package units

import (
	"math"
	"strconv"
	"strings"
)

// Scale is a unit that suits some magnitude, such as ms for a time near 0.02 s.
type Scale struct {
	// Size is one of this unit, in the stored unit.
	Size float64
	// Suffix follows the number, with its space if it takes one.
	Suffix string
}

var (
	timeScales   = []Scale{{1e-9, " ns"}, {1e-6, " µs"}, {1e-3, " ms"}, {1, " s"}}
	sizeScales   = []Scale{{1, " B"}, {1 << 10, " KiB"}, {1 << 20, " MiB"}, {1 << 30, " GiB"}, {1 << 40, " TiB"}}
	numberScales = []Scale{{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}}
)

// ScaleFor picks the scale in which value reads best, so that a column or an axis can share one.
func ScaleFor(value float64, unit string) Scale {
	base, _, _ := strings.Cut(unit, "/")
	scales, rest := numberScales, " "+unit
	switch {
	case unit == Ratio:
		return Scale{0.01, "%"}
	case unit == Count:
		rest = ""
	case base == Seconds:
		scales, rest = timeScales, unit[len(base):]
	case base == Bytes:
		scales, rest = sizeScales, unit[len(base):]
	}
	best := scales[0]
	for _, scale := range scales {
		// The margin moves 999.7 µs, which rounds up, to 1.00 ms.
		if math.Abs(value) >= scale.Size*0.9995 || value == 0 && scale.Size == 1 {
			best = scale
		}
	}
	return Scale{best.Size, best.Suffix + rest}
}

// Format spells a stored value in this scale, to three significant digits.
func (s Scale) Format(value float64) string {
	if math.IsNaN(value) {
		return "–"
	}
	scaled := value / s.Size
	size, decimals := math.Abs(scaled), 0
	switch {
	case scaled == math.Trunc(scaled) && (s.Size == 1 || scaled == 0) && size < 1e15:
	case size < 1e-3 || size >= 1e15:
		return strconv.FormatFloat(scaled, 'g', 3, 64) + s.Suffix
	case size < 99.95:
		decimals = 2 - int(math.Floor(math.Log10(size*1.0005)))
	}
	return strconv.FormatFloat(scaled, 'f', decimals, 64) + s.Suffix
}

// Format spells a stored value for people: "81.0 µs", "1.50 MiB", "41.2k ops/s".
func Format(value float64, unit string) string { return ScaleFor(value, unit).Format(value) }

// RatioFromPct is the change, threefold, from which both tables and sentences give a ratio.
const RatioFromPct = 200

// FormatChange spells a change in percent with its sign: "+12.3%", "-0.4%". From RatioFromPct it gives the ratio: "16.5×".
func FormatChange(pct float64) string {
	return formatLike(pct, pct)
}

// FormatBounds spells the bounds on a change in the notation that FormatChange gives the change itself.
func FormatBounds(pct, low, high float64) string {
	return formatLike(pct, low) + " to " + formatLike(pct, high)
}

func formatLike(model, pct float64) string {
	if model >= RatioFromPct {
		return Scale{1, "×"}.Format(1 + pct/100)
	}
	format, digits := byte('f'), 1
	switch size := math.Abs(pct); {
	case size < 0.05:
		return "0.0%"
	case size >= 1e9:
		format = 'e'
	case size >= 99.95:
		digits = 0
	}
	text := strconv.FormatFloat(pct, format, digits, 64) + "%"
	if pct > 0 {
		return "+" + text
	}
	return text
}
