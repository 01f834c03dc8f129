package scrub

import (
	"regexp"
	"slices"
	"strings"
)

// omitted stands for words of a message that are withheld.
const omitted = "…"

var (
	placeForm     = lazy(`^(.+?)(:\d{1,6}(?::\d{1,4})?)$`)
	exceptionForm = lazy(`^(?:[a-z]+\.)*[A-Z][A-Za-z]*(?:Exception|Error)$`)
	addressForm   = lazy(`[a-z][a-z0-9+:]*://[^\s"'<>]*[^\s"'<>,.;:)}]|[\w.+-]+(?::[^\s@/]+)?@(?:[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b|tcp\([^)]*\))`)
	// inputForm is the file that a message about an input starts with.
	inputForm  = lazy(`^(?:[A-Za-z]:)?[^:"]*[/\\][^:"/\\]+`)
	quotedForm = lazy(`"(?:\\.|[^"\\])*"`)
)

// Output keeps of a program's message its ordinary words, small numbers and file names, and any word of the given names.
// "login failed: x7Kq for ann" gives "login failed: … for …".
func Output(text string, names ...string) string {
	var kept []string
	previous := ""
	for word := range strings.FieldsSeq(Name(text)) {
		before, core, after := trimPunctuation(word)
		if trimmed := strings.TrimRight(core, ".)]\"'"); trimmed != "" {
			core, after = trimmed, core[len(trimmed):]+after
		}
		isLabelled := strings.ContainsAny(previous, ":=") && !strings.Contains(previous, omitted) && marksSecret(previous, core)
		previous = word
		shown := omitted
		if !isLabelled && len(before)+len(after) <= 6 {
			shown = before + outputWord(core, names) + after
		}
		if shown != omitted || len(kept) == 0 || kept[len(kept)-1] != omitted {
			kept = append(kept, shown)
		}
	}
	return strings.Join(kept, " ")
}

func outputWord(word string, names []string) string {
	if isPunctuation(word) || standInForm().MatchString(word) || standInForm().MatchString(word+"]") || isAmong(word, names) {
		return word
	}
	if rest, found := strings.CutPrefix(word, "["); found {
		return "[" + outputWord(strings.TrimLeft(rest, "["), names)
	}
	if isOption(word) || isOrdinary(word) && word[0] != '-' || isQualifiedName(word) {
		return word
	}
	if name, value, found := strings.Cut(word, "="); found && isSettingName(name) {
		if marksSecret(name, value) || strings.Contains(value, "=") {
			return name + "=" + omitted
		}
		return name + "=" + outputWord(value, names)
	}
	file, line := word, ""
	if parts := placeForm().FindStringSubmatch(word); parts != nil {
		file, line = parts[1], parts[2]
	}
	if base := file[strings.LastIndexAny(file, `/\`)+1:]; isFileName(base) && !strings.Contains(file, "://") {
		if isProjectPath(file) {
			return word
		}
		return omitted + "/" + base + line
	}
	if left, right, found := strings.Cut(word, "/"); found && isOrdinary(left) && isOrdinary(right) && left != "" {
		return word // ns/op, i/o
	}
	return omitted
}

// isQualifiedName reports whether a word is a name in code, such as algo.maxFlow. A host's would end in lower case.
func isQualifiedName(word string) bool {
	parts := strings.Split(word, ".")
	last := len(parts) - 1
	isExported := isCamelCase(parts[last]) || isWord(parts[last]) && parts[last] != strings.ToLower(parts[last])
	isKnown := isExported && !slices.ContainsFunc(parts[:last], func(part string) bool { return !isOrdinary(part) })
	return last > 0 && isKnown || exceptionForm().MatchString(word)
}

func isAmong(word string, names []string) bool {
	for _, name := range names {
		for part := range strings.FieldsSeq(name) {
			if part == word {
				return true
			}
		}
	}
	return false
}

// Text cleans what benchpub or the user wrote, and is meant to be read: a label, a setting, a finding.
// Only addresses, home folders and values named as secrets are withheld.
func Text(text string) string {
	text = Name(text)
	if !strings.ContainsAny(text, `@/\=-`) {
		return text
	}
	if strings.Contains(text, "://") || strings.Contains(text, "@") {
		text = addressForm().ReplaceAllStringFunc(text, address)
	}
	if strings.ContainsAny(text, `/\`) {
		text = hideHome(hideUsers(text))
	}
	return replaceSecretValues(text, hideSecret)
}

// Value cleans the value of a parameter, a setting or a fact. It stays readable unless its name, or one within it, marks a secret.
func Value(name, value string) string {
	if marksSecret(name, value) {
		return hideSecret(Name(value))
	}
	return hideCredentials(Text(value))
}

// Warning cleans a message about an input, FILE:LINE: cause, for a report that others read.
// The file loses any private folders, and what is quoted from it is treated as a program's output.
func Warning(message string, names ...string) string {
	message = inputForm().ReplaceAllStringFunc(message, shortPath)
	message = quotedForm().ReplaceAllStringFunc(message, func(quoted string) string {
		return `"` + Output(quoted[1:len(quoted)-1], names...) + `"`
	})
	return Text(message)
}

// Without withholds each of some private words, such as a server's user and host, that may well be ordinary ones.
func Without(text string, private ...string) string {
	for _, word := range private {
		if word != "" && strings.Contains(text, word) {
			text = wholeWord(word).ReplaceAllString(text, "${1}"+omitted+"${2}")
		}
	}
	return text
}

func wholeWord(word string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\pL\d])` + regexp.QuoteMeta(word) + `($|[^\pL\d])`)
}
