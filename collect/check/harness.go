package check

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
)

//go:embed harnesses/*.toml drivers/*/*.py drivers/*/*.?js drivers/*/*.jfc drivers/*/*.sh drivers/*/*.go
var embedded embed.FS

// drivers are the scripts that harnesses' commands name as {drivers}/FILE.
func drivers() fs.FS {
	folder, _ := fs.Sub(embedded, "drivers")
	return folder
}

// A Harness is one file of the harnesses folder. Patterns for files match their paths from the checkout's root, with
// slashes. Its commands may use these variables:
//
//	{program}, {sources}   what the build tool made, and the files that define its benchmarks
//	{pattern}              a regular expression for the one benchmark to run
//	{request}              a JSON file of seconds, and counts by name, for a script in {drivers} that runs several.
//	                       If the script can alternate with the other side's, it also heeds activity and turns,
//	                       and with RoundsAtOnce rounds and leads
//	{seconds}, {count}     the round's time, or its iterations; also as {seconds/4} or {milliseconds/5}
//	{out}                  where the results go, if they are not printed
//	{flags}, {cpu}         --build-flag and --cpu
//	{home}                 a folder of the side's own
type Harness struct {
	Name string `toml:"-"`
	// Title names it in messages.
	Title string `toml:"title"`
	// Suite is that of the harness's imported results, so that both kinds share a history.
	Suite string `toml:"suite"`
	// Engine names the toolchain, and Version is a command that prints its version.
	Engine  string   `toml:"engine"`
	Version []string `toml:"version"`
	// Env is added to every command's environment.
	Env map[string]string `toml:"env"`

	Detect Detection `toml:"detect"`
	Build  Building  `toml:"build"`
	List   Listing   `toml:"list"`
	// Run holds ways to run benchmarks briefly. Each benchmark gets the first that works on both sides.
	Run []Invocation `toml:"run"`
	// Format is the importer's name for what Run prints, or writes to {out}. Empty recognises it by content.
	Format string `toml:"format"`
	// OutEnv names the variable that holds {out}, for a harness that has no flag for it.
	OutEnv string `toml:"out_env"`
	// ReportsLoaded says that Run lists the files that it loaded. Results that come without the list are refused.
	ReportsLoaded bool `toml:"reports_loaded"`
	// Metrics gate in every benchmark, as units of Go's format. The harness may report others too.
	Metrics []string `toml:"metrics"`
	// Batch is the number of benchmarks that share a process, for a harness that starts slowly.
	Batch int `toml:"batch"`
	// RoundsAtOnce is the most rounds that one start of a driver measures while the sides alternate. The driver gives
	// each round a new process, and each record a value a round.
	RoundsAtOnce int `toml:"rounds_at_once"`
	// BenchTime is the default of --benchtime, and SecondsEach each benchmark's share of the default --max-time.
	BenchTime   string `toml:"benchtime"`
	SecondsEach int    `toml:"seconds_each"`
	// Param, if set, names a parameter that holds every benchmark's program.
	Param string `toml:"param"`

	Source Source `toml:"source"`
	// Profile holds the ways to find the cause of a regression.
	Profile []Profiler `toml:"profile"`
}

// Detection recognises the files that define benchmarks.
type Detection struct {
	Files    *regexp.Regexp `toml:"files"`
	Contains *regexp.Regexp `toml:"contains"`
	// Projects names the files that mark a folder as one to build in. It is the nearest such folder above a
	// benchmark's file, or with Outermost the furthest.
	Projects  []string `toml:"projects"`
	Outermost bool     `toml:"outermost"`
}

// Building says how a side becomes programs.
type Building struct {
	// Tool names the function that runs Steps and reads what they print.
	Tool  string              `toml:"tool"`
	Steps map[string][]string `toml:"steps"`
	// Share matches files that git often ignores, and that are the same for any version of the code.
	Share *regexp.Regexp `toml:"share"`
	// Dependencies matches the files that pin dependencies which both sides take from the user's environment.
	Dependencies *regexp.Regexp `toml:"dependencies"`
}

// Listing names a program's benchmarks.
type Listing struct {
	// Command prints them, or writes them to {out}, and Names picks them from its lines as its first group.
	Command []string       `toml:"command"`
	Names   *regexp.Regexp `toml:"names"`
	// Nested says that Command lists only functions, whose sub-benchmarks appear when they run, after a slash.
	Nested bool `toml:"nested"`
	// Prepare is a build step for a project whose benchmarks do not load without it.
	Prepare []string `toml:"prepare"`
}

// An Invocation is a command that runs some benchmarks of one program.
type Invocation struct {
	Command []string `toml:"command"`
	// Timed follows Command until the number of iterations is known, and Counted from then on.
	Timed   []string `toml:"timed"`
	Counted []string `toml:"counted"`
	// Patience, in multiples of --benchtime, is how long the command may take before the next way is tried.
	Patience int `toml:"patience"`
}

func (i Invocation) counts() bool { return i.Counted != nil }

// Source tells what a change to a file means.
type Source struct {
	// Compiled matches the files whose whole effect lies in the built program.
	Compiled *regexp.Regexp `toml:"compiled"`
	// Definition matches the start of a benchmark or test, with its name as the first group.
	Definition *regexp.Regexp `toml:"definition"`
}

// Harnesses lists the names that Options.Harness takes.
func Harnesses() []string { return config.Names(embedded, "harnesses") }

func loadHarness(name string) (*Harness, error) {
	text, err := embedded.ReadFile("harnesses/" + name + ".toml")
	if err != nil {
		return nil, suggest.Unknown("harness", name, Harnesses())
	}
	h := &Harness{Name: name, Metrics: []string{"ns/op"}, Batch: 1, SecondsEach: 10}
	if err := config.Decode("harness "+name, text, h); err != nil {
		return nil, err
	}
	return h, nil
}

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}

// variables fill in a command. A word that is just {name} becomes all of its values, which may be none.
type variables map[string][]string

func (v variables) expand(words []string) []string {
	var pairs, expanded []string
	for name, values := range v {
		pairs = append(pairs, "{"+name+"}", strings.Join(values, " "))
	}
	replacer := strings.NewReplacer(pairs...)
	for _, word := range words {
		name := strings.Trim(word, "{}")
		if values, known := v[name]; known && word == "{"+name+"}" {
			expanded = append(expanded, values...)
		} else {
			expanded = append(expanded, replacer.Replace(word))
		}
	}
	return expanded
}
