package draft

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// The names that formats share for the same quantity.
const (
	Time       = "time"
	Throughput = "throughput"
)

// NoUnit is the unit of a figure that came with none.
const NoUnit = "value"

// Direction says which way a metric is better, where its name or unit leaves
// no doubt. The unit may be spelled as any tool does.
func Direction(metric, unit string) schemas.Direction {
	unit, _ = units.Normalize(unit)
	top, bottom, _ := strings.Cut(unit, "/")
	ofUnit := senseOf(top)
	ofName := ofUnit | senseOf(metric)
	has := func(s sense) bool { return ofName&s != 0 }
	bad := has(mishap | allocation)
	good := bottom == "s" || has(merit)
	// Such words turn a cost around, or may: time saved, free memory.
	spare := has(saving) || top != units.Seconds && has(headroom)
	switch {
	case top == units.Seconds && !spare, ofUnit&mishap != 0, bad && !good && !spare:
		return schemas.Lower
	case top == units.Seconds, bad, ofUnit&price != 0:
		return schemas.Neither
	case good && (bottom == "s" || !has(duration)):
		return schemas.Higher
	case !spare && !good && (top == units.Bytes || has(duration|resource)):
		return schemas.Lower
	}
	return schemas.Neither
}

// sense is a set of kinds of word.
type sense uint8

const (
	mishap sense = 1 << iota
	allocation
	merit
	saving
	headroom
	price
	duration
	resource
)

func senseOf(name string) (s sense) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), isSeparator) {
		switch word {
		case "error", "errors", "failure", "failures", "failed", "timeouts", "miss", "misses", "drops", "dropped", "retries", "faults", "pauses":
			s |= mishap
		case "alloc", "allocs", "allocations":
			s |= allocation
		case "throughput", "qps", "tps", "rps", "fps", "recall", "precision", "accuracy", "ndcg", "mrr", "speedup":
			s |= merit
		case "saved", "savings", "improvement", "reduction", "uptime":
			s |= saving
		case "free", "available", "remaining", "capacity", "processed":
			s |= headroom
		case "cost":
			s |= price
		case "time", "latency", "duration":
			s |= duration
		case "elapsed", "memory", "rss", "instructions", "cycles":
			s |= resource
		}
	}
	return s
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Words splits a name at everything but letters and digits, in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), isSeparator)
}

// Fingerprint tells apart names that would be equal once a host is taken out of them.
func Fingerprint(name string) string {
	return fmt.Sprintf("#%04x", crc32.ChecksumIEEE([]byte(name))&0xffff)
}
