package command

import (
	"runtime"
	"strings"
)

// quoting follows which of the shell's quotes is open as a line is read: 0, ' or ".
type quoting byte

// next returns the state after c, and whether c was itself an opening or closing quote.
func (q quoting) next(c byte) (quoting, bool) {
	switch {
	case q == 0 && (c == '\'' || c == '"'):
		return quoting(c), true
	case q != 0 && c == byte(q):
		return 0, true
	}
	return q, false
}

// splitWords splits a line as a shell would, provided that it holds nothing but words and quotes.
func splitWords(line string) (words []string, plain bool) {
	anywhere, unquoted := "$`\\", "|&;<>()*?[]{}~#!\n"
	if runtime.GOOS == "windows" {
		anywhere = "%"
	}
	var word []byte
	var quote quoting
	inWord := false
	for _, c := range []byte(line + " ") {
		var isQuote bool
		quote, isQuote = quote.next(c)
		switch {
		case isQuote:
			inWord = true
		case quote != '\'' && strings.IndexByte(anywhere, c) >= 0, quote == 0 && strings.IndexByte(unquoted, c) >= 0:
			return nil, false
		case quote != 0 || c != ' ' && c != '\t':
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), nil, false
		}
	}
	if quote != 0 || len(words) == 0 || strings.Contains(words[0], "=") {
		return nil, false
	}
	return words, true
}

// substitute replaces each {name} with its value, quoted so that the shell takes it as text wherever it stands.
// ${name} is the shell's own.
func substitute(line string, values point) string {
	var out strings.Builder
	var quote quoting
	for rest := line; rest != ""; {
		length := 1
		if value, after, found := values.cut(rest); found {
			out.WriteString(quote.protect(value))
			rest = after
			continue
		}
		if len(rest) > 1 && (rest[0] == '\\' && quote != '\'' && rest[1] != '{' || strings.HasPrefix(rest, "${")) {
			length = 2
		} else {
			quote, _ = quote.next(rest[0])
		}
		out.WriteString(rest[:length])
		rest = rest[length:]
	}
	return out.String()
}

// protect spells text so that it stays text inside the open quote.
func (q quoting) protect(text string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,"
	if strings.Trim(text, harmless) == "" {
		return text
	}
	quoted := "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
	if q == 0 {
		return quoted
	}
	return string(rune(q)) + quoted + string(rune(q))
}
