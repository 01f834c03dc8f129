package answer

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// canonicalLiteral gives one spelling to each value of the XML Schema types that are not numbers.
// Stores keep such a value rather than its text, and each writes it in its own way.
func canonicalLiteral(text, xsdType string) (_, _ string) {
	switch xsdType {
	case "boolean":
		if text == "0" || text == "1" {
			text = strconv.FormatBool(text == "1")
		}
	case "dateTime", "dateTimeStamp":
		return canonicalInstant(text, "2006-01-02T15:04:05.999999999"), "dateTime"
	case "time":
		text = canonicalInstant(text, "15:04:05.999999999")
	case "date", "gYear", "gYearMonth", "gMonth", "gMonthDay", "gDay":
		text = withShortZone(text)
	case "duration", "dayTimeDuration", "yearMonthDuration":
		return canonicalDuration(text), "duration"
	case "hexBinary":
		text = strings.ToUpper(text)
	}
	return text, xsdType
}

func withShortZone(text string) string {
	if strings.HasSuffix(text, "+00:00") || strings.HasSuffix(text, "-00:00") {
		return text[:len(text)-len("+00:00")] + "Z"
	}
	return text
}

// canonicalInstant moves a time with a zone to UTC. The layout is that of a time without one.
func canonicalInstant(text, local string) string {
	// 24:00:00 is the start of the next day.
	sameDay, days := text, 0
	if at := strings.Index(local, "15"); len(text) > at && strings.HasPrefix(text[at:], "24:00:00") {
		sameDay, days = text[:at]+"00"+text[at+2:], 1
	}
	for _, layout := range [...]string{local + "Z07:00", local} {
		if instant, err := time.Parse(layout, sameDay); err == nil {
			return instant.UTC().AddDate(0, 0, days).Format(layout)
		}
	}
	return withShortZone(text)
}

var durationForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(\.\d+)?S)?)?$`)
})

// canonicalDuration spells a duration as months and seconds, which do not convert into each other.
func canonicalDuration(text string) string {
	const longest = 200
	parts := durationForm().FindStringSubmatch(text)
	if parts == nil || len(text) > longest {
		return text
	}
	total := func(counts []string, sizes ...int64) string {
		sum := new(big.Int)
		for i, count := range counts {
			n, _ := new(big.Int).SetString(cmp.Or(count, "0"), 10)
			sum.Add(sum, n.Mul(n, big.NewInt(sizes[i])))
		}
		return sum.String()
	}
	fraction := strings.TrimSuffix(strings.TrimRight(parts[8], "0"), ".")
	length := "P" + total(parts[2:4], 12, 1) + "MT" + total(parts[4:8], 86400, 3600, 60, 1) + fraction + "S"
	if length == "P0MT0S" {
		return length
	}
	return parts[1] + length
}
