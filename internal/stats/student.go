package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Degrees of freedom are rounded down to eight steps in each doubling, from 1 to mostDF, which errs on the wide side.
const (
	stepBits = 3
	mostDF   = 1024
	dfSteps  = 10<<stepBits + 1
)

// Student gives critical values of Student's t distribution and remembers
// them, since a report asks for the same few thousands of times. The zero
// value is ready for use by one goroutine.
type Student struct{ tails map[float64]*Tail }

// Tail holds the critical values for one chance of error.
type Tail struct {
	chance   float64
	critical [dfSteps]float64
}

// Tail returns the values that t exceeds with this chance, which must be under a half.
func (s *Student) Tail(chance float64) *Tail {
	if s.tails == nil {
		s.tails = map[float64]*Tail{}
	}
	tail := s.tails[chance]
	if tail == nil {
		tail = &Tail{chance: chance}
		s.tails[chance] = tail
	}
	return tail
}

// Critical returns the critical value for some degrees of freedom.
func (t *Tail) Critical(df float64) float64 {
	const dropped = 52 - stepBits
	step := math.Float64bits(min(max(df*(1+1e-9), 1), mostDF)) >> dropped
	known := &t.critical[step-math.Float64bits(1)>>dropped]
	if *known == 0 {
		df = math.Float64frombits(step << dropped)
		x := mathext.InvRegIncBeta(df/2, 0.5, 2*t.chance)
		*known = math.Sqrt(df * (1 - x) / x)
	}
	return *known
}

// Margin returns the distance that a sum of independent errors exceeds, in one direction, with the tail's chance.
// Their margins add in squares (Banerjee, 1961), so that each error keeps its own tail.
func (t *Tail) Margin(errors ...Variance) float64 {
	sum := 0.0
	for _, v := range errors {
		if v.Value > 0 {
			critical := t.Critical(v.DF)
			sum += critical * critical * v.Value
		}
	}
	return math.Sqrt(sum)
}
