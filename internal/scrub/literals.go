package scrub

import "strings"

var literalForm = lazy(`(?s)"(?:\\.|[^"\\])*"?|<[^<>]*>?|\d[\d.]{4,}`)

// Literals cleans the values in a message of benchpub's own that shows rows of the user's data. Each quoted text, IRI and
// long number is treated as a program's output: `id="x7Kq" has 3` gives `id="…" has 3`.
func Literals(message string) string {
	return literalForm().ReplaceAllStringFunc(message, func(literal string) string {
		switch inner := literal[1:max(len(literal)-1, 1)]; literal[0] {
		case '"':
			return `"` + Output(strings.ReplaceAll(inner, `\"`, " ")) + `"`
		case '<':
			return "<" + Output(inner) + ">"
		}
		return Output(literal)
	})
}
