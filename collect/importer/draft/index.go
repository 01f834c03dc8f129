package draft

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"benchpub/schemas"
)

// index finds a run's record by its target and cell. It is a hash table with linear probing,
// since a map by name takes as much memory as the records themselves.
type index struct {
	// slots are a power of two in number, and at most half full.
	slots []slot
	count int
	key   []byte
	// paramsKey spells params, which the records of one case share.
	params    schemas.Params
	paramsKey []byte
}

// slot has a record's position plus one, or zero.
type slot struct{ hash, record uint32 }

// find returns the position of the record with the same target and cell, or -1, and the hash under which to enter it.
func (x *index) find(records []schemas.Record, r *schemas.Record) (position int, hash uint32) {
	hash = x.hash(r)
	mask := uint32(len(x.slots) - 1)
	for at := hash; x.count > 0 && x.slots[at&mask].record > 0; at++ {
		if s := x.slots[at&mask]; s.hash == hash && sameCell(&records[s.record-1], r) {
			return int(s.record - 1), hash
		}
	}
	return -1, hash
}

func (x *index) enter(hash uint32, position int) {
	x.count++
	if 2*x.count > len(x.slots) {
		full := x.slots
		x.slots = make([]slot, max(2*len(full), 16))
		for _, s := range full {
			if s.record > 0 {
				x.place(s)
			}
		}
	}
	x.place(slot{hash, uint32(position + 1)})
}

func (x *index) place(s slot) {
	at, mask := s.hash, uint32(len(x.slots)-1)
	for x.slots[at&mask].record > 0 {
		at++
	}
	x.slots[at&mask] = s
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
