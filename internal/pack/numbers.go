package pack

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"benchpub/schemas"
)

// Benchmarks print short decimals that differ little from one round to the next. So a
// list of values is stored as a power of ten, the steps between its whole multiples,
// and for each value how many floats it lies from that decimal. The last part makes
// any value exact, also one that a change of unit has left a bit off, or a NaN.

const (
	// mostDigits is how many a float64 always holds.
	mostDigits = 15
	// nearEnough is the distance in floats that a few roundings leave.
	nearEnough = 4
	// mostPower keeps a power of ten within float64.
	mostPower = 300
)

// numbers keeps like with like, which compresses better than a mixture.
type numbers struct{ heads, steps, errors []byte }

// decimal uses one IEEE operation, so that every platform gets the same float.
func decimal(multiple int64, power int) float64 {
	if power < 0 {
		return float64(multiple) / math.Pow10(-power)
	}
	return float64(multiple) * math.Pow10(power)
}

// split returns the multiple of 10^power nearest to value, and how many floats the value is from it.
func split(value float64, power int) (multiple, distance int64) {
	if scaled := math.Round(value * math.Pow10(-power)); math.Abs(scaled) < 1<<62 {
		multiple = int64(scaled)
	}
	return multiple, int64(math.Float64bits(value) - math.Float64bits(decimal(multiple, power)))
}

// choosePower returns the greatest power of ten of which all values are near multiples.
func choosePower(values []float64) int {
	largest := 0.0
	for _, value := range values {
		if size := math.Abs(value); size > largest && size <= math.MaxFloat64 {
			largest = size
		}
	}
	_, exponent := math.Frexp(largest)
	power := min(max(exponent*3/10, mostDigits-mostPower), mostPower)
	least := power - mostDigits + 1
	for _, value := range values {
		for ; power > least && !math.IsNaN(value); power-- {
			if _, distance := split(value, power); -nearEnough <= distance && distance <= nearEnough {
				break
			}
		}
	}
	return power
}

func (n *numbers) add(values []float64) {
	power := choosePower(values)
	n.heads = binary.AppendVarint(n.heads, int64(len(values)))
	n.heads = binary.AppendVarint(n.heads, int64(power))
	var previous int64
	for _, value := range values {
		multiple, distance := split(value, power)
		n.steps = binary.AppendVarint(n.steps, multiple-previous)
		n.errors = binary.AppendVarint(n.errors, distance)
		previous = multiple
	}
}

var errNumbers = errors.New("its numbers are cut short")

// next appends the next list to values.
func (n *numbers) next(values schemas.Values) (schemas.Values, error) {
	whole := true
	read := func(stream *[]byte) int64 {
		number, size := binary.Varint(*stream)
		whole = whole && size > 0
		*stream = (*stream)[max(size, 0):]
		return number
	}
	count, power := read(&n.heads), read(&n.heads)
	if !whole || count < 0 || count > int64(len(n.steps)) || power < -mostPower || power > mostPower {
		return nil, errNumbers
	}
	values = slices.Grow(values, int(count))
	var multiple int64
	for range count {
		multiple += read(&n.steps)
		bits := math.Float64bits(decimal(multiple, int(power))) + uint64(read(&n.errors))
		values = append(values, math.Float64frombits(bits))
	}
	if !whole {
		return nil, errNumbers
	}
	return values, nil
}
