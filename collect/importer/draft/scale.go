package draft

import (
	"math"

	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// convert gives a record copies of its values and detail, in the stored unit.
func convert(record *schemas.Record, detail *schemas.Detail, values schemas.Values) {
	var factor float64
	record.Unit, factor = units.Normalize(record.Unit)
	record.Values = scaleAll(values, factor)
	if detail == nil {
		return
	}
	d := new(*detail)
	record.Extra = d
	if d.Samples != nil || d.HistogramBounds != nil {
		d.Samples, d.HistogramBounds = scaleAll(d.Samples, factor), scaleAll(d.HistogramBounds, factor)
	}
	d.Stddev, d.Resolution = Scale(d.Stddev, factor), Scale(d.Resolution, factor)
	for _, figure := range []*float64{&d.Stddev, &d.Resolution, &d.CV} {
		if !stats.IsFinite(*figure) || *figure < 0 {
			*figure = 0
		}
	}
	for _, bound := range []**float64{&d.Low, &d.High, &d.Goal} {
		if *bound != nil {
			*bound = new(Scale(**bound, factor))
			if math.IsNaN(**bound) {
				*bound = nil
			}
		}
	}
}

func scaleAll(values schemas.Values, factor float64) schemas.Values {
	scaled := make(schemas.Values, len(values))
	for i, x := range values {
		scaled[i] = Scale(x, factor)
	}
	return scaled
}

// Scale converts a value by a unit's factor. What is not finite becomes missing.
func Scale(x, factor float64) float64 {
	if factor == 1 && !math.IsInf(x, 0) {
		return x
	}
	// 325 ns times 1e-9 is 3.2500000000000006e-7. A quotient of two whole numbers keeps the file's digits.
	top, bottom := factor, 1.0
	if divisor := math.Round(1 / factor); factor < 1 && math.Abs(divisor*factor-1) < 1e-12 {
		top, bottom = 1, divisor
	}
	if whole := math.Round(x * 1e6); whole/1e6 == x && math.Abs(whole*top) < 1<<53 {
		x, bottom = whole, bottom*1e6
	}
	x = x * top / bottom
	if math.IsInf(x, 0) {
		return schemas.Missing()
	}
	return x
}
