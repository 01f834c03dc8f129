package scrub

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	homeForm     = lazy(`(^|[\s"'=(,:])(/home/|/Users/|(?i:[a-z]:[\\/]+Users[\\/]+))(\[[^\]]*\]|[^\\/\s"',;:)]+)([\\/]?)`)
	segmentForm  = lazy(`[^\\/]+`)
	plainSegment = lazy(`^[\pL\d_.+*-]{1,40}$`)
	urlForm      = lazy(`^([a-z][a-z0-9+:]{0,19}://)(?:([^/]*)@)?(\[[^\]]*\]|[^/?#:]*)(:\d{1,5})?([^?#]*)([?#].*)?$`)
)

// publicHosts name nobody's machine.
var publicHosts = lazySet("localhost 127.0.0.1 0.0.0.0 [::1] example.com example.org example.net www.w3.org schema.org")

// forges are the public services whose repositories' addresses may be stored.
var forges = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "git.sr.ht", "gitea.com"}

// hideUsers withholds the user's name in each home folder. A route such as /home/feed is left alone.
func hideUsers(text string) string {
	return homeForm().ReplaceAllStringFunc(text, func(match string) string {
		parts := homeForm().FindStringSubmatch(match)
		if user, isFolder := parts[3], parts[4] != ""; isFolder || !isOrdinary(user) {
			return parts[1] + parts[2] + hide(user) + parts[4]
		}
		return match
	})
}

// hideHome shortens this user's own home folder, wherever it lies, to ~.
func hideHome(text string) string {
	home, _ := os.UserHomeDir()
	home = strings.TrimRight(home, `/\`)
	if len(home) <= len("/root") || !strings.Contains(text, home) {
		return text
	}
	return regexp.MustCompile(regexp.QuoteMeta(home)+`($|[^\pL\d_-])`).ReplaceAllString(text, "~$1")
}

// path keeps a path's ordinary folders and its file's name.
func path(text string) string {
	return segmentForm().ReplaceAllStringFunc(hideUsers(text), func(segment string) string {
		isDrive := len(segment) == 2 && segment[1] == ':'
		if isDrive || isPunctuation(segment) || isOrdinary(strings.TrimPrefix(segment, ".")) || isFileName(segment) {
			return segment
		}
		return hide(segment)
	})
}

// isProjectPath reports whether text is a plain path below the working folder.
func isProjectPath(text string) bool {
	segments := strings.Split(strings.ReplaceAll(text, `\`, "/"), "/")
	if len(segments) > 1 && strings.Contains(strings.TrimLeft(segments[0], "."), ".") {
		return false // host.example/path
	}
	return !slices.ContainsFunc(segments, func(segment string) bool { return !plainSegment().MatchString(segment) || looksRandom(segment) })
}

// address keeps a URL's scheme and port, and the ordinary parts of its path.
func address(text string) string {
	parts := urlForm().FindStringSubmatch(text)
	if parts == nil {
		return hide(text)
	}
	scheme, login, host, port, route, query := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	if login != "" {
		login = hideSecret(login) + "@"
	}
	if !publicHosts()[host] {
		host = hide(host)
	}
	if query != "" {
		fields := strings.Split(query[1:], "&")
		for i, field := range fields {
			fields[i] = argument(field)
		}
		query = query[:1] + strings.Join(fields, "&")
	}
	return scheme + login + host + port + path(route) + query
}

// shortPath keeps a path whose folders are all ordinary, and of any other only the file's name.
func shortPath(file string) string {
	file = hideUsers(file)
	split := strings.LastIndexAny(file, `/\`) + 1
	if Withholds(path(file[:split])) {
		return omitted + "/" + file[split:]
	}
	return file
}

// Repository returns a repository's web address if it is on a public forge, on the CI service that runs this job, or on a
// host that the user named. Any other remote may name a private machine, and gives "".
func Repository(web string) string {
	parsed, err := url.Parse(web)
	if err != nil || parsed.Host == "" || parsed.User != nil {
		return ""
	}
	onServer := func(variable string) bool {
		server, err := url.Parse(os.Getenv(variable))
		return err == nil && server.Host == parsed.Host
	}
	if slices.Contains(forges, parsed.Host) || kept[parsed.Host] || onServer("GITHUB_SERVER_URL") || onServer("CI_PROJECT_URL") {
		return web
	}
	return ""
}
