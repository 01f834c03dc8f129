package page

import (
	"slices"
	"strings"
	"sync"

	"benchpub/content"
	"benchpub/site/wording"
)

// term is a word of the glossary.
type term struct {
	forms   []string
	meaning string
}

var glossary = sync.OnceValue(func() (terms []term) {
	for _, section := range content.Sections("site/glossary") {
		terms = append(terms, term{strings.Split(section[0], ", "), section[1]})
	}
	return terms
})

// comparisonWords are those that a page needs before it knows what the viewer will put in it.
const comparisonWords = "worth a look, baseline, budget, geometric mean, inconclusive"

// explain returns the terms that a page's text uses, each under the form that it has there.
func explain(html string) (explained []wording.Fact) {
	words := wordsOf(html)
	for _, t := range glossary() {
		used := slices.IndexFunc(t.forms, func(form string) bool { return strings.Contains(words, " "+strings.ToLower(form)+" ") })
		if used >= 0 {
			explained = append(explained, wording.Fact{Name: t.forms[used], Value: t.meaning})
		}
	}
	return explained
}

// wordsOf returns the text between tags, but for charts' data, in lower case and with spaces for punctuation.
func wordsOf(html string) string {
	words := []byte{' '}
	for html != "" {
		text, rest, _ := strings.Cut(html, "<")
		for _, b := range []byte(text) {
			switch {
			case 'A' <= b && b <= 'Z':
				b += 'a' - 'A'
			case (b < 'a' || b > 'z') && (b < '0' || b > '9') && b != '_':
				b = ' '
			}
			words = append(words, b)
		}
		words = append(words, ' ')
		end := ">"
		if strings.HasPrefix(rest, "script") {
			end = "</script>"
		}
		_, html, _ = strings.Cut(rest, end)
	}
	return string(words)
}
