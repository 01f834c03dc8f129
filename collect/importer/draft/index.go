package draft

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"benchpub/schemas"
)

// index finds a run's record by its target and cell. It holds only hashes, since a
// map by name takes as much memory as the records themselves.
type index struct {
	// positions has a cell under the first free number from its hash.
	positions map[uint32]int32
	key       []byte
	// paramsKey spells params, which the records of one case share.
	params    schemas.Params
	paramsKey []byte
}

// find returns the position of the record with the same target and cell. If there is
// none it returns -1, and the slot at which to enter the record.
func (x *index) find(records []schemas.Record, r *schemas.Record) (position int, slot uint32) {
	for slot = x.hash(r); ; slot++ {
		at, taken := x.positions[slot]
		if !taken {
			return -1, slot
		}
		if sameCell(&records[at], r) {
			return int(at), slot
		}
	}
}

func (x *index) enter(slot uint32, position int) {
	if x.positions == nil {
		x.positions = map[uint32]int32{}
	}
	x.positions[slot] = int32(position)
}

func (x *index) hash(r *schemas.Record) uint32 {
	if !slices.Equal(x.params, r.Params) {
		x.params, x.paramsKey = r.Params, appendParams(x.paramsKey[:0], r.Params)
	}
	key := append(x.key[:0], x.paramsKey...)
	for _, part := range [...]string{r.Target, r.Suite, r.Case, r.Metric} {
		key = append(append(key, part...), 0)
	}
	x.key = key
	return uint32(xxhash.Sum64(key))
}

func appendParams(key []byte, params schemas.Params) []byte {
	for _, p := range params {
		key = append(key, p.Name...)
		if number, isNumber := p.Value.(float64); isNumber {
			key = strconv.AppendFloat(key, number, 'f', -1, 64)
		} else {
			key = append(key, p.Text()...)
		}
		key = append(key, 0)
	}
	return key
}

func sameCell(a, b *schemas.Record) bool {
	sameParam := func(p, q schemas.Param) bool { return p == q || p.Name == q.Name && p.Text() == q.Text() }
	return a.Case == b.Case && a.Metric == b.Metric && a.Target == b.Target && a.Suite == b.Suite &&
		slices.EqualFunc(a.Params, b.Params, sameParam)
}
