package fleet

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/kballard/go-shellquote"

	"benchpub/collect/engine"
	"benchpub/collect/measure"
	"benchpub/internal/suggest"
)

// RunnerPrefix marks a target as the command line of the user's own runner.
const RunnerPrefix = "stdio:"

// A Suite says which targets it can measure, besides the engines whose recipes list its name.
type Suite struct {
	Name string
	// CheckURL refuses a running server that the suite cannot talk to. If it is nil, the suite takes no URL.
	CheckURL func(*url.URL) error
	// Runners says that the suite takes stdio:COMMAND.
	Runners bool
	// Resolve, if set, sees each target first, and reports whether it is in a form of the suite's own. It gives the
	// recipe to start, or none for a target that lives in this process. OwnNames are those forms, for messages.
	Resolve  func(*measure.Target) (recipe *engine.Recipe, own bool, err error)
	OwnNames []string
	// TakesSettings, if set, says which members get their Settings from the suite, rather than through a recipe.
	TakesSettings func(*Member) bool
}

// A Member is one target: an engine that we start, a server that is running, or, if neither, code in this process.
type Member struct {
	*measure.Target
	// Recipe is nil unless we start the engine.
	Recipe *engine.Recipe
	// Settings are those of --set, and Image is that of --server-image.
	Settings map[string]string
	Image    string

	fleet  *Fleet
	spec   engine.Spec
	pid    int
	cgroup string
}

// Managed reports whether we start and stop the engine.
func (m *Member) Managed() bool { return m.Recipe != nil }

// Attached reports whether the target is a server that someone else runs.
func (m *Member) Attached() bool { return m.Address() != nil }

// Address returns a copy of an attached server's URL, credentials included, and nil for any other member.
func (m *Member) Address() *url.URL { return m.spec.URL() }

// Sampled reports whether the engine's CPU and memory can be read.
func (m *Member) Sampled() bool { return m.Managed() || m.pid != 0 || m.cgroup != "" }

func (s Suite) resolve(m *Member) (err error) {
	if s.Resolve != nil {
		var own bool
		m.Recipe, own, err = s.Resolve(m.Target)
		if own || err != nil {
			return err
		}
	}
	if line, isRunner := strings.CutPrefix(m.Spec, RunnerPrefix); isRunner && s.Runners {
		command, err := shellquote.Split(line)
		if err != nil || len(command) == 0 {
			return errors.New("write a runner as stdio:COMMAND, with any quotes closed")
		}
		m.Recipe = engine.StdioRecipe("runner", command)
		return nil
	}
	if !strings.ContainsAny(m.Spec, ":/") {
		name, _, _ := strings.Cut(m.Spec, "@")
		if err := suggest.Check(s.Name+" engine", name, s.names(func(*engine.Recipe) bool { return true })); err != nil {
			return err
		}
	}
	if m.spec, err = engine.ParseSpec(m.Spec); err != nil {
		return err
	}
	m.Recipe = m.spec.Recipe
	switch {
	case m.Attached() && s.CheckURL == nil:
		return fmt.Errorf("the %s suite takes no URL: give %s", s.Name, s.choices())
	case m.Attached():
		return s.CheckURL(m.Address())
	case !m.Recipe.Managed():
		return fmt.Errorf("benchpub cannot install %[1]s: start it yourself (see benchpub engine compose %[1]s) and give its URL",
			m.Recipe.Name)
	}
	return nil
}

func (s Suite) names(keep func(*engine.Recipe) bool) (names []string) {
	recipes, _ := engine.Recipes(s.Name) // they are part of the program, and tested
	for _, recipe := range recipes {
		if keep(recipe) {
			names = append(names, recipe.Name)
		}
	}
	return append(names, s.OwnNames...)
}

// choices lists what a target may be.
func (s Suite) choices() string {
	choices := s.names((*engine.Recipe).Managed)
	if s.Runners {
		choices = append(choices, RunnerPrefix+"COMMAND")
	}
	if s.CheckURL != nil {
		choices = append(choices, "a running server's URL")
	}
	return strings.Join(choices, ", ")
}

func (s Suite) takesSettings(m *Member) bool {
	return m.Managed() && m.Recipe.TakesSettings() || s.TakesSettings != nil && s.TakesSettings(m)
}
