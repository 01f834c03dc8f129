// Package engine installs, starts, samples and stops the engines that suites measure. What it knows of each engine
// is one TOML file under recipes/, whose format Recipe describes.
//
//	spec, err := engine.ParseSpec("neo4j@5.26.30")
//	manager, err := engine.NewManager(os.Stderr)
//	server, err := manager.Start(ctx, spec.Recipe, engine.Options{})
//	defer server.Stop()
//	target.Describe(server.Describe)
//	connect(server.URL())
package engine

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

//go:embed recipes
var embedded embed.FS

// A Recipe says how to get and run one version of an engine. An unknown key or placeholder is an error.
// Install steps may use the first three lines of placeholders, and Setup and Start all of them:
//
//	{install}, {version}          the installation's folder and version
//	{python}, {classpath}         the virtual environment's Python; Maven's jars and {install}
//	{triplet}                     the name of Debian's library folder
//	{scratch}, {port}, {port2}    the instance's folder, and two free loopback ports
//	{cpus}, {memory_mb}           its CPUs and memory; {memory_mb:30} is 30% of that
//	{setting.NAME}, {settings}    one setting; in a template, all of them as key=value lines
type Recipe struct {
	// Name is the file's name without ".toml".
	Name string `toml:"-"`
	// Extends names a recipe whose keys this one overrides, and whose installation it shares.
	Extends string   `toml:"extends"`
	Title   string   `toml:"title"`
	Suites  []string `toml:"suites"`
	// Version is the pinned default, or the one asked for with name@version.
	Version string `toml:"version"`
	// Versions, if given, are the only ones that can be installed.
	Versions []string `toml:"versions"`
	// Platforms, if given, are the only ones that it installs on, as "linux" or "linux/amd64".
	Platforms []string `toml:"platforms"`
	// Facts describe the engine in reports: language, store, licence. Groups are the leaderboard presets that it is in.
	Facts  map[string]string `toml:"facts"`
	Groups []string          `toml:"groups"`
	// Unprivileged engines run with a bare environment, and as "nobody" when we are root.
	Unprivileged bool `toml:"unprivileged"`
	// MemoryMB is the default of Options.Memory.
	MemoryMB int64 `toml:"memory_mb"`
	// RuntimeMB is what the engine's runtime needs beside that, and may use beyond a limit on its memory.
	RuntimeMB int64 `toml:"runtime_mb"`
	// Settings are defaults that a suite or --set can override. They are stored in the run's manifest.
	Settings map[string]string `toml:"settings"`
	Install  []Step            `toml:"install"`
	Setup    []Command         `toml:"setup"`
	Start    Launch            `toml:"start"`
	Compose  Service           `toml:"compose"`

	// files holds the files that the recipe names. It is nil for a user's own command.
	files fs.FS
}

// A Step is one part of an installation. Its keys are carried out in the order of these fields, and changing one makes a
// fresh installation. Programs of the virtual environment, the conda environment and the JDK come before PATH from then on.
type Step struct {
	// When limits the step to the versions that match this shell pattern.
	When string `toml:"when"`
	// Java is the oldest JDK that will do.
	Java int `toml:"java"`
	// Files are copied from recipes/ into {install}.
	Files []string `toml:"files"`
	// Conda makes {install}/conda from conda-forge.
	Conda []string `toml:"conda"`
	// NPM fills {install}/node_modules, without running install scripts.
	NPM []string `toml:"npm"`
	// Pip installs into {install}/venv. Options may stand among the packages.
	Pip []string `toml:"pip"`
	// Maven copies group:artifact:version[:type] and its dependencies into {install}/lib.
	Maven []string `toml:"maven"`
	// Debian unpacks packages and their dependencies into {install}/root.
	Debian []string `toml:"debian"`
	// Release is the Debian release that the packages come from.
	Release string   `toml:"release"`
	Run     []string `toml:"run"`
}

// A Command prepares a new instance's data, once.
type Command struct {
	Run []string `toml:"run"`
	// StdinFiles and then Stdin are the command's input.
	StdinFiles []string `toml:"stdin_files"`
	Stdin      string   `toml:"stdin"`
}

// Launch says how an engine starts, shows that it is ready, and stops. A recipe without it is reached by URL only.
type Launch struct {
	// Command runs in {scratch}. It must stay in the foreground, so that its guard can end it.
	Command []string `toml:"command"`
	// Setting is how one setting is spelt where an argument is "{settings}", using {key} and {value}.
	Setting []string          `toml:"setting"`
	Env     map[string]string `toml:"env"`
	// Files are copied from recipes/ into {scratch}, and Templates are written there with placeholders filled.
	Files     []string          `toml:"files"`
	Templates map[string]string `toml:"templates"`
	// Stdio engines are spoken to through their standard input and output, and have no URL.
	Stdio bool   `toml:"stdio"`
	URL   string `toml:"url"`
	// ReadyLog is text that the engine prints once it serves, and ReadyHTTP a path that then answers without an
	// error. With neither, a server is ready when its port accepts a connection.
	ReadyLog  string `toml:"ready_log"`
	ReadyHTTP string `toml:"ready_http"`
	// StopSignal is "TERM", the default, or "INT". It must make the engine save its data, for restarts.
	StopSignal string `toml:"stop_signal"`
	// LockFile, in {scratch}, is removed before kept data is used again. A dead engine's id in it may look alive.
	LockFile string `toml:"lock_file"`
}

// Lookup returns the recipe for "name" or "name@version".
func Lookup(spec string) (*Recipe, error) { return LookupIn(builtIn(), spec) }

// LookupIn is Lookup among the recipes at the top of another file system.
func LookupIn(files fs.FS, spec string) (*Recipe, error) {
	name, version, pinned := strings.Cut(spec, "@")
	if err := suggest.Check("engine", name, config.Names(files, ".")); err != nil {
		return nil, err
	}
	r := &Recipe{Name: name, files: files}
	if err := r.read(name); err != nil {
		return nil, err
	}
	if base := r.Extends; base != "" {
		r = &Recipe{Name: name, files: files}
		if err := r.read(base); err != nil {
			return nil, err
		}
		if err := r.read(name); err != nil {
			return nil, err
		}
	}
	if !pinned {
		return r, nil
	}
	r.Version = version
	return r, r.checkVersion()
}

func (r *Recipe) read(name string) error {
	text, err := fs.ReadFile(r.files, name+".toml")
	if err != nil {
		return err
	}
	return config.Decode(name+".toml", text, r)
}

// checkVersion matters because the version goes into folder names and into other programs' arguments.
func (r *Recipe) checkVersion() error {
	if len(r.Versions) > 0 {
		return suggest.Check(r.Name+" version", r.Version, r.Versions)
	}
	const digits, others = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-+_"
	if strings.IndexAny(r.Version, digits) != 0 || strings.Trim(r.Version, digits+others) != "" {
		return fmt.Errorf("%s@%s: a version is a number such as 1.2.3; leave it out for the default", r.Name, r.Version)
	}
	return nil
}

// Recipes lists the built-in recipes by name: those of one suite, or all when suite is empty.
func Recipes(suite string) ([]*Recipe, error) {
	recipes, err := recipesIn(builtIn())
	return slices.DeleteFunc(recipes, func(r *Recipe) bool { return suite != "" && !slices.Contains(r.Suites, suite) }), err
}

func recipesIn(files fs.FS) ([]*Recipe, error) {
	var recipes []*Recipe
	for _, name := range config.Names(files, ".") {
		r, err := LookupIn(files, name)
		if err != nil {
			return nil, err
		}
		recipes = append(recipes, r)
	}
	return recipes, nil
}

// Names lists the built-in recipes.
func Names() []string { return config.Names(builtIn(), ".") }

func builtIn() fs.FS {
	files, _ := fs.Sub(embedded, "recipes")
	return files
}

// StdioRecipe makes a recipe of a user's own command, which is run as given, in the working folder.
func StdioRecipe(name string, command []string) *Recipe {
	return &Recipe{Name: name, Start: Launch{Command: command, Stdio: true}}
}

// Managed reports whether we can start the engine. Others are reached by URL, and may have a Compose service.
func (r *Recipe) Managed() bool { return len(r.Start.Command) > 0 }

// String is the recipe's spec, name@version.
func (r *Recipe) String() string { return strings.TrimSuffix(r.Name+"@"+r.Version, "@") }

// Describe fills in the engine's entry in a manifest. Instance.Describe adds the settings that it runs with.
func (r *Recipe) Describe(info *schemas.Target) {
	info.Engine, info.Version, info.Groups = r.Name, r.Version, r.Groups
	info.Facts = vars{}.with(info.Facts).with(r.Facts)
}

// TakesSettings reports whether Options.Settings reach the engine.
func (r *Recipe) TakesSettings() bool {
	texts := slices.Concat(r.Start.Command, slices.Collect(maps.Values(r.Start.Templates)), slices.Collect(maps.Values(r.Start.Env)))
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "{setting") })
}
