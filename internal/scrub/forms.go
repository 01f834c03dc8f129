// Package scrub decides what of other people's text may be stored, since runs get published.
//
// It allows, and does not deny. A command's arguments, a failure's output, a path and a remote are kept only in forms
// known to be harmless, such as an ordinary word, a small number or a file's name. Where the text is part of a name,
// what is withheld leaves a marker, so that two names never become one.
package scrub

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// words.txt holds the words of programs' messages and command lines, without their regular endings.
//
//go:embed words.txt
var wordList string

var vocabulary = lazySet(wordList)

var extensions = lazySet(`avro awk bash bat bin br bz2 c cc cfg cjs class conf cpp cs csproj css csv cxx dat db dll ex exe exs fa fasta
	fastq fvecs gif go gz h hdf5 hpp hs htm html in ini ipynb iso jar java jl jpeg jpg js json jsonl jsx kt lock log lua lz4 m md mjs mk
	ml mod mp3 mp4 ndjson nim npy nt o out parquet pdf php pl png proto ps1 py r rb rq rs rst scala sh so sql sqlite svg swift tar tex tgz
	toml ts tsv tsx ttl txt wasm wav webp xlsx xml xz yaml yml zig zip zst`)

func lazySet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// lazy spares most commands the cost of compiling an expression that they never use.
func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// A number has at most four leading digits that are not zero, since a longer one may be a code or an account.
	numberForm = lazy(`^[-+]?(?:\d{1,4}0*|\d{1,3}(?:,\d{3})+|16384|32768|6553[56]|131072|262144|524288|1048576|\d{0,4}\.\d+)` +
		`(?:e[-+]?\d{1,3})?(?:[%x×smhkKMGTgB]|[nuµm]s|[kKMGT]i?[Bb])?$`)
	durationForm = lazy(`^(?:\d{1,3}h)?\d{1,2}m\d{1,2}(?:\.\d+)?s$`)
	versionForm  = lazy(`^v?\d{1,4}\.\d{1,3}(?:\.\d{1,3})?$`)
	// shortForm is too short to be a password: x, rg, q4, p50.
	shortForm = lazy(`^(?:\pL{1,2}|[A-Za-z]\d{1,3})$`)
	stemForm  = lazy(`^[\pL\d_*+-]{0,40}$`)
	wordParts = lazy(`\p{Lu}?[\p{Ll}\d]+|\p{Lu}[\p{Lu}\d]*`)
)

// isWord reports whether the vocabulary has a word, or its stem.
func isWord(word string) bool {
	word = strings.ToLower(word)
	if hasStem(word) {
		return true
	}
	for _, prefix := range []string{"un", "re", "pre", "sub"} {
		if rest, found := strings.CutPrefix(word, prefix); found && hasStem(rest) {
			return true
		}
	}
	return false
}

func hasStem(word string) bool {
	known := vocabulary()
	for _, ending := range []string{"", "s", "'s", "es", "ed", "ing", "ly", "er", "est", "ies", "ied"} {
		stem, found := strings.CutSuffix(word, ending)
		if !found || len(stem) < 2 {
			continue
		}
		doubled := stem[len(stem)-1] == stem[len(stem)-2] && known[stem[:len(stem)-1]]
		if known[stem] || ending != "" && (known[stem+"e"] || known[stem+"y"] || doubled) {
			return true
		}
	}
	return false
}

// isCamelCase reports whether text is known words run together, as NullPointerException is.
func isCamelCase(text string) bool {
	if !strings.ContainsFunc(text, unicode.IsUpper) {
		return false
	}
	parts := wordParts().FindAllString(text, -1)
	return len(parts) > 1 && strings.Join(parts, "") == text && !slices.ContainsFunc(parts, func(part string) bool { return !isWord(part) })
}

// isOrdinary reports whether text is a word, a number, or a few of those joined by hyphens or underscores.
func isOrdinary(text string) bool {
	if kept[text] || isWord(text) || numberForm().MatchString(text) {
		return true
	}
	if strings.ContainsAny(text, ".m") && (versionForm().MatchString(text) || durationForm().MatchString(text)) {
		return true
	}
	// People build passwords from such words: my-secret, TestToken.
	if words := nameWords(text); len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return secretWords()[word] }) {
		return false
	}
	unknown := 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '-' || r == '_' }) {
		switch {
		case isWord(part) || isCamelCase(part):
		case shortForm().MatchString(part) || numberForm().MatchString(part):
			unknown++
		default:
			return false
		}
	}
	return unknown <= 2
}

// isFileName reports whether text ends in a known extension, and cannot be a host's name.
func isFileName(text string) bool {
	parts := strings.Split(text, ".")
	if len(parts) < 2 || !extensions()[strings.ToLower(parts[len(parts)-1])] {
		return false
	}
	for _, inner := range parts[1 : len(parts)-1] {
		if !extensions()[inner] && !isOrdinary(inner) {
			return false
		}
	}
	return stemForm().MatchString(parts[0]) && !looksRandom(parts[0])
}

// looksRandom reports whether text has a long stretch that mixes letters and digits, or cases, as generated keys do.
func looksRandom(text string) bool {
	const leastLength = 12
	for stretch := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(stretch) < leastLength {
			continue
		}
		mixesDigits := strings.ContainsFunc(stretch, unicode.IsDigit) && strings.ContainsFunc(stretch, unicode.IsLetter)
		if mixesDigits || len(wordParts().FindAllString(stretch, -1)) > len(stretch)/4 {
			return true
		}
	}
	return false
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isPunctuation reports whether text is a few signs, such as a pipe or an arrow.
func isPunctuation(text string) bool {
	return len([]rune(text)) <= 4 && !strings.ContainsFunc(text, isAlphanumeric)
}

// trimPunctuation splits off the quotes, brackets and stops around a word.
func trimPunctuation(text string) (before, core, after string) {
	const opening, closing = "\"'`({<“‘", "\"'`)}>,;:!?”’"
	rest := strings.TrimLeft(text, opening)
	core = strings.TrimRight(rest, closing)
	return text[:len(text)-len(rest)], core, rest[len(core):]
}
