package answer

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"benchpub/collect/rdf/turtle"
)

// Fingerprint identifies a graph that is too large to hold, whatever its format
// and order and however its blank nodes are labelled.
type Fingerprint struct {
	// Triples counts those that differ by value. Statements counts repeats too.
	// An engine that tells 1 from 01 holds a number between the two.
	Triples, Statements int
	// DerivedType is one of the graph's types that derive from xsd:integer, such as int, if it has any.
	DerivedType string
	sum         uint64
}

// ReadFingerprint reads Turtle or N-Triples, keeping 16 bytes for each triple.
func ReadFingerprint(r io.Reader) (Fingerprint, error) {
	type hashes struct{ labelled, bare uint64 }
	var all []hashes
	var key []byte
	var derivedType string
	err := turtle.Parse(r, func(triple turtle.Triple) {
		row := RowOf(triple[:])
		if kind := row[2].numberType; kind != "integer" && isWhole(kind) {
			derivedType = kind
		}
		key = row.appendKey(key[:0])
		bare := hashKey(key)
		labelled := bare
		if withLabels := appendLabels(key, triple); len(withLabels) > len(key) {
			labelled = hashKey(withLabels)
		}
		all = append(all, hashes{labelled, bare})
	})
	fingerprint := Fingerprint{Statements: len(all), DerivedType: derivedType}
	slices.SortFunc(all, func(a, b hashes) int { return cmp.Compare(a.labelled, b.labelled) })
	for _, triple := range slices.Compact(all) {
		fingerprint.Triples++
		fingerprint.sum += triple.bare
	}
	return fingerprint, err
}

// Fingerprint returns that of an answer made by Graph.
func (a Answer) Fingerprint() Fingerprint {
	fingerprint := Fingerprint{Triples: len(a.Rows), Statements: len(a.Rows)}
	for _, row := range a.Rows {
		fingerprint.sum += hashKey(row.appendKey(nil))
	}
	return fingerprint
}

func hashKey(key []byte) uint64 {
	sum := sha256.Sum256(key)
	return binary.LittleEndian.Uint64(sum[:])
}

// Check returns nil if got is the same graph.
func (f Fingerprint) Check(got Fingerprint) error {
	if got.Triples != f.Triples {
		return fmt.Errorf("%d triples, expected %d", got.Triples, f.Triples)
	}
	if got.sum != f.sum {
		return fmt.Errorf("%d triples as expected, but not the same ones", got.Triples)
	}
	return nil
}

// Contrast shows a triple in which two documents differ, or is empty. It keeps a hash of each triple.
func Contrast(want, got io.ReadSeeker) string {
	// Each hash has a bit for each document that holds its triple.
	const inWant, inGot = 1, 2
	holders := map[uint64]uint8{}
	eachRow(want, func(_ Row, hash uint64) { holders[hash] |= inWant })
	eachRow(got, func(_ Row, hash uint64) { holders[hash] |= inGot })
	var lost, added Row
	eachRow(want, func(row Row, hash uint64) {
		if lost == nil && holders[hash] == inWant {
			lost = row
		}
	})
	replaced := false
	eachRow(got, func(row Row, hash uint64) {
		if replaced || holders[hash] != inGot {
			return
		}
		replaced = lost != nil && slices.Equal(row[:2], lost[:2])
		if added == nil || replaced {
			added = row
		}
	})
	switch {
	case replaced:
		return fmt.Sprintf("it has %v in place of %v", added, lost)
	case lost != nil:
		return fmt.Sprintf("it lacks %v", lost)
	case added != nil:
		return fmt.Sprintf("it also has %v", added)
	}
	return ""
}

// eachRow reads a document, which has been parsed before, from its start.
func eachRow(document io.ReadSeeker, visit func(row Row, hash uint64)) {
	if _, err := document.Seek(0, io.SeekStart); err != nil {
		return
	}
	var key []byte
	_ = turtle.Parse(document, func(triple turtle.Triple) {
		row := RowOf(triple[:])
		key = row.appendKey(key[:0])
		visit(row, hashKey(key))
	})
}

// Digest is the same for graphs that pass Check.
func (f Fingerprint) Digest() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%d %d", f.Triples, f.sum)))
}
