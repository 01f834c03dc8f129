// Package markdown renders analyses and runs as GitHub's Markdown.
package markdown

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"benchpub/internal/phrase"
)

// Escape returns text that shows as itself, on one line, in a paragraph, a
// heading, a table cell or an HTML element. It uses character references, since
// a backslash means nothing inside HTML. GitHub looks for mentions and issue
// numbers after decoding those, everywhere but in code, so such words become code.
func Escape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	for i, word := range words {
		if i > 0 {
			out.WriteByte(' ')
		}
		reference := len(word) > 1 && strings.ContainsAny(word, "@#$") || strings.Contains(word, "://") ||
			strings.Contains(word, "GH-") || isEmoji(word)
		if reference {
			out.WriteString("<code>")
		}
		escapeWord(&out, word, i == 0)
		if reference {
			out.WriteString("</code>")
		}
	}
	return out.String()
}

// isEmoji reports whether a word may hold a short code, such as :fire:.
func isEmoji(word string) bool {
	return strings.Count(strings.ReplaceAll(word, "::", ""), ":") >= 2
}

func escapeWord(out *strings.Builder, word string, first bool) {
	// Alone at the start of a line, these begin a list or a rule.
	bullet := strings.Trim(word, "-+=") == ""
	numeral := strings.ContainsAny(word[len(word)-1:], ".)") && strings.Trim(word[:len(word)-1], "0123456789") == ""
	marker := first && (bullet || numeral)
	for i, r := range word {
		special := strings.ContainsRune("\\`*[]<>&|~@#$\"", r)
		switch r {
		case '_':
			special = i == 0 || i == len(word)-1 || !isAlphanumeric(word[i-1]) || !isAlphanumeric(word[i+1])
		case ':':
			special = strings.HasPrefix(word[i:], "://")
		case '.':
			special = i >= 3 && strings.EqualFold(word[i-3:i], "www")
		}
		switch {
		case unicode.Is(unicode.Bidi_Control, r):
			out.WriteRune(utf8.RuneError) // it would reorder the text around it
		case special || marker && !unicode.IsDigit(r):
			writeReference(out, r)
		default:
			out.WriteRune(r)
		}
	}
}

func writeReference(out *strings.Builder, r rune) {
	switch r {
	case '<':
		out.WriteString("&lt;")
	case '>':
		out.WriteString("&gt;")
	case '&':
		out.WriteString("&amp;")
	default:
		out.WriteString("&#" + strconv.Itoa(int(r)) + ";")
	}
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// Clip is Escape for the first characters of a text, with a mark where it was cut.
func Clip(text string, characters int) string { return Escape(phrase.Clip(text, characters)) }

// Preformatted returns a block of code that keeps its lines and cannot be broken out of.
func Preformatted(code string) string {
	var out strings.Builder
	for _, r := range strings.TrimSpace(code) {
		if strings.ContainsRune("<>&@`\n", r) {
			writeReference(&out, r)
		} else if r == '\t' || !unicode.IsControl(r) {
			out.WriteRune(r)
		}
	}
	return "<pre>" + out.String() + "</pre>"
}

// Row returns one line of a table, from cells that are already escaped.
func Row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// link makes escaped text a link, or returns the fallback when the address is not one on the web.
func link(escaped, address, fallback string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return fallback
	}
	parsed.User = nil
	safe := strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", " ", "%20", "\\", "%5C", "|", "%7C")
	return "[" + escaped + "](" + safe.Replace(parsed.String()) + ")"
}
