package scrub

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var secretWords = lazySet(`password passwords passwd passphrase pw pwd secret secrets token apikey accesskey secretkey credential credentials
	creds cookie authorization bearer`)

// keyOwners make a secret of the word "key" after them. Alone it is as often a map's or a cache's.
var keyOwners = lazySet("api access private secret auth signing encryption license licence master")

func nameWords(name string) []string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsUpper(r) }) {
		return strings.FieldsFunc(name, func(r rune) bool { return !isAlphanumeric(r) }) // the same, without the expression's cost
	}
	words := wordParts().FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// marksSecret reports whether a name says that its value is a secret. Its last word decides, so password_length does not.
func marksSecret(name, value string) bool {
	words := nameWords(name)
	if len(words) == 0 {
		return false
	}
	last := strings.TrimRight(words[len(words)-1], "0123456789")
	switch last {
	case "key":
		return len(words) > 1 && keyOwners()[words[len(words)-2]] || looksRandom(value)
	case "pin":
		return !isOrdinary(value) || len(value) >= 4 && strings.Trim(value, "0123456789") == "" // also a CPU's number
	}
	// Names run their words together, as Redis's requirepass and masterauth do.
	endsWith := func(ending string) bool { return strings.HasSuffix(last, ending) }
	if endsWith("pass") || endsWith("auth") {
		// Also a compiler's pass, or a kind of authentication. In a message a colon may follow it.
		return !isOrdinary(strings.TrimSuffix(value, ":"))
	}
	return secretWords()[last] || slices.ContainsFunc([]string{"password", "passwd", "rootpw", "token", "secret"}, endsWith)
}

// environment replaces the value of each secret variable by the variable's name, which lasts when the secret is changed.
var environment = sync.OnceValue(func() *strings.Replacer { return secretsOf(os.Environ()) })

func secretsOf(variables []string) *strings.Replacer {
	const leastLength = 6
	var found [][2]string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		secret := name != "PWD" && marksSecret(name, value)
		if address, err := url.Parse(value); !secret && err == nil && address.User != nil {
			value, secret = address.User.Password()
		}
		// A value such as "postgres" is no secret, and would also match an engine's name.
		if secret && len(value) >= leastLength && !isOrdinary(value) {
			found = append(found, [2]string{value, "$" + name})
		}
	}
	slices.SortFunc(found, func(a, b [2]string) int { return cmp.Or(len(b[0])-len(a[0]), cmp.Compare(a[1], b[1])) })
	var pairs []string
	for _, pair := range found {
		pairs = append(pairs, pair[:]...)
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}

// Name keeps a name that the user gave, but for a URL's password and any value that the environment marks as a secret.
func Name(text string) string {
	if environment() != nil {
		text = environment().Replace(text)
	}
	if strings.Contains(text, "://") {
		text = passwordForm().ReplaceAllStringFunc(text, hideLogin)
	}
	if len(kept) > 0 && Withholds(text) {
		text = restorer().Replace(text)
	}
	return text
}

// hideLogin takes "://USER:PASSWORD@".
func hideLogin(match string) string {
	login := match[len("://") : len(match)-len("@")]
	if _, password, _ := strings.Cut(login, ":"); !needsMarker(password) {
		return match
	}
	return "://" + hideSecret(login) + "@"
}

// InName withholds a secret parameter's value from a name into which a tool has written it.
func InName(name, parameter, value string) string {
	if value == "" || !marksSecret(parameter, value) || isOrdinary(value) {
		return name
	}
	return strings.ReplaceAll(name, value, Value(parameter, value))
}

// hideCredentials withholds the value of a header or a member that is named as a secret, and tokens that their issuers mark.
func hideCredentials(text string) string {
	if strings.ContainsAny(text, "_-") {
		text = tokenForm().ReplaceAllStringFunc(text, hideSecret)
	}
	if !strings.ContainsAny(text, ": ") {
		return text
	}
	return labelledForm().ReplaceAllStringFunc(text, func(match string) string {
		parts := labelledForm().FindStringSubmatch(match)
		label, scheme, value := parts[1], parts[2], parts[3]
		if strings.HasSuffix(label, "[hidden:") || !marksSecret(label, value) {
			return label + scheme + hideCredentials(value)
		}
		if quote := value[:1]; quote == `"` || quote == "'" {
			return label + scheme + quote + hideSecret(value[1:len(value)-1]) + quote
		}
		return label + scheme + hideSecret(value)
	})
}

var (
	passwordForm   = lazy(`://[^\s/:@]*:[^\s/]*@`)
	tokenForm      = lazy(`\b(?:gh[pousr]_|github_pat_|glpat-|sk-)[\w-]{20,}`)
	labelledForm   = lazy(`(\[?[\w.-]+["']?: *|\b[Bb]earer +)((?i:bearer|basic|token) +)?("[^"]*"|'[^']*'|[^\s,;"'}]+)`)
	loginForm      = lazy(`(://)[^\s/]*@`)
	assignmentForm = lazy(`(--[\w-]+ +|[\w.-]+=)("[^"]*"|'[^']*'|[^\s&;,"'-][^\s&;,"']*)`)
)

// Secrets masks only what is known to be a password or a token. It is for the terminal, where hosts and paths help.
func Secrets(text string) string {
	text = Name(text)
	if strings.Contains(text, "://") {
		text = loginForm().ReplaceAllString(text, "$1")
	}
	return replaceSecretValues(text, func(string) string { return "***" })
}

// replaceSecretValues replaces the value in each NAME=VALUE or --NAME VALUE whose name marks it as a secret.
func replaceSecretValues(text string, replace func(value string) string) string {
	if !strings.Contains(text, "=") && !strings.Contains(text, "--") {
		return text
	}
	return assignmentForm().ReplaceAllStringFunc(text, func(assignment string) string {
		parts := assignmentForm().FindStringSubmatch(assignment)
		if name, value := parts[1], parts[2]; marksSecret(name, value) {
			return name + replace(value)
		}
		return parts[1] + replaceSecretValues(parts[2], replace)
	})
}
