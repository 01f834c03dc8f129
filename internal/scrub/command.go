package scrub

import (
	"regexp"
	"strings"
)

var (
	shellWord = lazy(`(?:\\.|"[^"]*"|'[^']*'|\S)+`)
	// An option is a long one in lower case, up to four letters, or a letter with a small number. Letters after -p may be a password.
	optionForm = lazy(`^(?:--[a-z][a-z-]{0,40}\d{0,3}|-[a-oq-zA-Z][A-Za-z]{0,3}|-p[a-z]?|-[A-Za-z]?\d{1,3}|-Xm[sx]\d{1,5}[kmgKMG]` +
		`|-\d[a-z]|-k\d(?:,\d)?[a-z]{0,2}|-[a-z]:[av])$`) // xz -9e, sort -k2,2n, ffmpeg -c:v
	// taggedForm is a word with a version, as an image or a package is named.
	taggedForm = lazy(`^([a-z]+)(?:[:@]|==)(?:v?\d{1,2}(?:\.\d{1,2}){1,2}|latest)$`)
	// codeForm is a piece of a script that has no room for a secret: $1, count(*), main(), c++17.
	codeForm     = lazy(`^(?:\$\d|([A-Za-z]+)\(\*?\)?|(?:c|gnu)\+\+\d\d)$`)
	variableForm = lazy(`^[A-Z][A-Z_]{0,40}$`)
	redirectForm = lazy(`^\d?(?:>>?|<)&?`)
	smallNumber  = lazy(`^\d{1,2}$`)
	// titleForm is a name given in place of the command, such as "Old parser (no cache)". Programs are not capitalised.
	titleForm = lazy(`^\p{Lu}\p{Ll}+(?: \(?(?:\pL\p{Ll}*|\p{Lu}+|v?\d{1,4}(?:\.\d{1,3})*)\)?,?)*$`)
	// repeatForm is the number that an importer gives to the second of two equal commands.
	repeatForm = lazy(`^#\d{1,4}$`)
)

// loginOptions take a user, a password or a host in common programs. Their values are withheld even when they are ordinary words.
var loginOptions = lazySet("-p -P -a -u -U -h -w --user --username --login --auth --pass --host --hostname --server --dsn")

// Command keeps of a command line its programs, options, file names, small numbers and ordinary words.
// Each other word becomes a marker: "curl -u ann:x7 README.md" gives "curl -u [hidden:5c1d09e2] README.md".
func Command(line string) string {
	line = Name(line)
	if titleForm().MatchString(line) {
		return line
	}
	return words(line, true)
}

// words goes through a line's shell words. The first is a program, unless the line is the inside of quotes.
func words(line string, expectProgram bool) string {
	previous := ""
	return replaceWords(line, func(word string) string {
		isProgram, before := expectProgram, previous
		name, _, isAssignment := strings.Cut(word, "=")
		isVariable := isAssignment && variableForm().MatchString(name)
		expectProgram = word == "|" || word == "&&" || word == "||" || word == ";" || isProgram && isVariable
		previous = word
		switch {
		case isProgram && !isVariable:
			return program(word)
		case takesSecret(before, word):
			return hideSecret(word)
		}
		return argument(word)
	})
}

// replaceWords spares most lines the cost of the expression.
func replaceWords(line string, replace func(word string) string) string {
	if strings.ContainsAny(line, "\\\"'\t\n\f\r") {
		return shellWord().ReplaceAllStringFunc(line, replace)
	}
	parts := strings.Split(line, " ")
	for i, word := range parts {
		if word != "" {
			parts[i] = replace(word)
		}
	}
	return strings.Join(parts, " ")
}

// takesSecret reports whether the word before says that value is a user, a password or a host.
func takesSecret(before, value string) bool {
	if isPunctuation(value) || len(value) <= 2 && smallNumber().MatchString(value) {
		return false
	}
	if loginOptions()[before] {
		isPlace := strings.Contains(value, "://") || strings.HasPrefix(value, "./") || before == "-p" && isPath(value) && path(value) == value
		return !optionForm().MatchString(value) && !isFileName(value) && !isPlace
	}
	isLabel := strings.HasPrefix(before, "-") || strings.HasSuffix(before, ":") || strings.EqualFold(before, "bearer")
	return isLabel && !strings.Contains(before, "=") && marksSecret(before, value) && !strings.EqualFold(value, "bearer")
}

func program(word string) string {
	if isProjectPath(word) {
		return word
	}
	folder := strings.LastIndexAny(word, `/\`) + 1
	if folder > 0 && !strings.Contains(word, "://") && !strings.ContainsAny(word, `"'`) && isProjectPath(word[folder:]) {
		return path(word[:folder]) + word[folder:]
	}
	return argument(word)
}

func argument(word string) string {
	if isPunctuation(word) || strings.ContainsAny(word[:1], "[$*") && standInForm().MatchString(word) ||
		word[0] == '#' && repeatForm().MatchString(word) {
		return word
	}
	if redirect := redirectForm().FindString(word); redirect != "" {
		return redirect + argument(word[len(redirect):])
	}
	before, core, after := trimPunctuation(word)
	if quotesInside := before == "" && strings.ContainsAny(core, `"'`); core != word && !quotesInside {
		if len(before)+len(after) > 6 {
			return hide(word)
		}
		return before + words(core, false) + after
	}
	if name, value, found := strings.Cut(word, "="); found && isSettingName(name) {
		isLogin := loginOptions()[name] || loginOptions()["--"+strings.ToLower(name[strings.LastIndexByte(name, '_')+1:])]
		if isLogin || marksSecret(name, value) {
			return name + "=" + hideSecret(value)
		}
		return name + "=" + argument(value)
	}
	switch {
	case isOption(word) || isOrdinary(word) && word[0] != '-' || isFileName(word) && word[0] != '-':
		return word
	case strings.HasPrefix(word, "-p"):
		return "-p" + hideSecret(word[len("-p"):])
	case strings.Contains(word, "://"):
		return address(word)
	case isProjectPath(word) && isFileName(word[strings.LastIndexAny(word, `/\`)+1:]):
		return word
	case isPath(word):
		return path(word)
	case isWordIn(taggedForm(), word) || isWordIn(codeForm(), word):
		return word
	}
	return hide(word)
}

// isWordIn reports whether text has a form, and an ordinary word or nothing in the form's group.
func isWordIn(form *regexp.Regexp, text string) bool {
	parts := form.FindStringSubmatch(text)
	return parts != nil && (parts[1] == "" || isWord(parts[1]))
}

func isOption(word string) bool {
	name, found := strings.CutPrefix(word, "-")
	if found && optionForm().MatchString(word) {
		return true
	}
	return found && !looksRandom(name) && isOrdinary(strings.ReplaceAll(strings.TrimPrefix(name, "-"), ".", "-"))
}

func isSettingName(name string) bool {
	return name != "" && (isOption(name) || variableForm().MatchString(name) || isOrdinary(name) && name[0] != '-')
}

// isPath tells a path from a key that happens to hold a slash, whose short pieces would otherwise show.
func isPath(word string) bool {
	end := strings.IndexAny(word, `/\`)
	if end < 0 || strings.ContainsAny(word, "@=") {
		return false
	}
	first := word[:end]
	return isPunctuation(first) || isWord(first) || standInForm().MatchString(first) || len(first) == 2 && first[1] == ':'
}
