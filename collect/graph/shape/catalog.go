package shape

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
	"benchpub/internal/textfile"
)

//go:embed *.toml
var builtIn embed.FS

// Catalog is a list of shapes. The operation and the read named shortest_path
// are different queries; Find gives the first.
type Catalog []*Shape

type file struct {
	Shapes []*Shape `toml:"shape"`
}

// BuiltIn returns the shapes that ship with benchpub, freshly read.
func BuiltIn() Catalog {
	var catalog Catalog
	for _, kind := range []string{Operation, Scratch, Read, Algorithm, Write} {
		for _, s := range readBuiltIn(kind, kind) {
			s.BuiltIn = true
			catalog = append(catalog, s)
		}
	}
	return catalog
}

func readBuiltIn(name, kind string) Catalog {
	var f file
	data, err := builtIn.ReadFile(name + ".toml")
	err = errors.Join(err, config.Decode(name+".toml", data, &f))
	for _, s := range f.Shapes {
		s.Kind = kind
		err = errors.Join(err, s.complete())
	}
	if err != nil {
		panic(err) // the files are part of the program, and tested
	}
	return f.Shapes
}

func (s *Shape) complete() error {
	s.Kind, s.Tier, s.Profile = cmp.Or(s.Kind, Read), cmp.Or(s.Tier, Full), cmp.Or(s.Profile, Baseline)
	for _, name := range slices.Sorted(maps.Keys(s.Draws)) {
		if err := errors.Join(checkParamName(name), checkDraw(s.Draws[name])); err != nil {
			return fmt.Errorf("shape %s: parameter %.40s: %w", s.Name, name, err)
		}
		if s.Draws[name] == drawInternalID {
			s.InternalIDs = append(s.InternalIDs, name)
		}
	}
	if s.ParamsFile != "" && s.ParamsQuery != "" {
		return fmt.Errorf("shape %s: give params_file or params_query, not both", s.Name)
	}
	if missing := s.undrawn(); len(missing) > 0 && !s.HasRows() {
		return fmt.Errorf(`shape %s: its query uses $%s: say how that is drawn, as in params = { %[2]s = "node" }, `+
			"or give a params_file or params_query with such a column", s.Name, missing[0])
	}
	return s.Check()
}

// undrawn lists the parameters that a query uses and the shape does not draw. Scratch writes are given theirs.
func (s *Shape) undrawn() (names []string) {
	if s.Kind == Scratch {
		return nil
	}
	for _, engine := range Engines() {
		for _, match := range parameterPattern().FindAllStringSubmatch(s.In(engine).Query, -1) {
			if _, drawn := s.Draws[match[1]]; match[1] != "" && !drawn {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// parameterPattern also matches strings, quoted names and comments, so that a $ within them is passed over.
var parameterPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|\x60.*?\x60|//[^\n]*|/\*.*?\*/|\$(\w+)`)
})

// Extend adds the shapes of a user's file. An entry that names a built-in shape sets only its policy.
func (c Catalog) Extend(path string) (Catalog, error) {
	var f file
	data, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// A query of several lines must keep its hash in a checkout with other line endings.
	if err := config.Decode(path, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), &f); err != nil {
		return nil, err
	}
	if len(f.Shapes) == 0 {
		return nil, fmt.Errorf("%s has no [[shape]] table", path)
	}
	for _, s := range f.Shapes {
		if s.ParamsFile != "" && !filepath.IsAbs(s.ParamsFile) {
			s.ParamsFile = filepath.Join(filepath.Dir(path), s.ParamsFile)
		}
		if c, err = c.add(s); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return c, nil
}

func (c Catalog) add(s *Shape) (Catalog, error) {
	if slices.Contains([]string{LoadCase, MixedCase, PerQueryCase, SimulatedCase}, s.Name) {
		return nil, fmt.Errorf("%s names one of the suite's own cases: choose another name", s.Name)
	}
	namesakes := c.Where(func(other *Shape) bool { return other.Name == s.Name })
	if len(namesakes) == 0 {
		if err := suggest.Check("kind", cmp.Or(s.Kind, Read), []string{Read, Write}); err != nil {
			return nil, fmt.Errorf("shape %s: %w", s.Name, err)
		}
		return append(c, s), s.complete()
	}
	if !namesakes[0].BuiltIn || !reflect.DeepEqual(s, &Shape{Name: s.Name, Policy: s.Policy}) {
		return nil, fmt.Errorf("there is already a shape named %s: choose another name, or give only its policy", s.Name)
	}
	var err error
	for _, existing := range namesakes {
		existing.Policy = s.Policy.Over(existing.Policy)
		err = errors.Join(err, existing.Check())
	}
	return c, err
}

// Where returns the shapes that keep accepts.
func (c Catalog) Where(keep func(*Shape) bool) Catalog {
	return slices.DeleteFunc(slices.Clone(c), func(s *Shape) bool { return !keep(s) })
}

// Of returns the built-in shapes of a kind within a tier.
func (c Catalog) Of(kind, tier string) Catalog {
	return c.Where(func(s *Shape) bool { return s.BuiltIn && s.Kind == kind && (tier == Full || s.Tier == tier) })
}

// Find returns the shape of that name, or suggests the nearest.
func (c Catalog) Find(name string) (*Shape, error) {
	if i := slices.Index(c.Names(), name); i >= 0 {
		return c[i], nil
	}
	return nil, suggest.Unknown("operation", name, c.Names())
}

// Names lists the shapes' names.
func (c Catalog) Names() []string {
	names := make([]string, len(c))
	for i, s := range c {
		names[i] = s.Name
	}
	return names
}

// NeedSearch reports whether any shape needs the full-text and vector indexes.
func (c Catalog) NeedSearch() bool {
	return slices.ContainsFunc(c, func(s *Shape) bool { return s.Profile == FixtureDependent })
}
