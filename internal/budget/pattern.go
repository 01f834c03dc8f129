package budget

import (
	"math"
	"strings"
)

// pattern is a name in which * stands for any text. Nothing else is special,
// because benchmark names hold slashes and brackets. Empty matches everything.
type pattern string

func (p pattern) matches(name string) bool {
	first, rest, wild := strings.Cut(string(p), "*")
	if !wild {
		return p == "" || first == name
	}
	name, found := strings.CutPrefix(name, first)
	for found {
		var part string
		part, rest, wild = strings.Cut(rest, "*")
		if !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, found = strings.Cut(name, part)
	}
	return false
}

// precision ranks patterns by how much they spell out. A plain name outranks them all.
func (p pattern) precision() int {
	if stars := strings.Count(string(p), "*"); stars > 0 {
		return len(p) - stars
	}
	return math.MaxInt32
}

// spellings are other tools' names for metrics, accepted wherever a metric is named.
var spellings = [...]struct{ theirs, ours string }{
	{"server-ms", "server_p50"},
	{"total-ms", "total_p50"},
}

func metricPattern(name string) pattern {
	for _, spelling := range spellings {
		if name == spelling.theirs {
			return pattern(spelling.ours)
		}
	}
	return pattern(name)
}

// Spelling returns the name by which users most likely know a metric.
func Spelling(metric string) string {
	for _, spelling := range spellings {
		if metric == spelling.ours {
			return spelling.theirs
		}
	}
	return metric
}
