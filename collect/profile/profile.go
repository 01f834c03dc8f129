// Package profile loads a suite's profiles: the sizes and counts of a run, as TOML. Each is built in, or a user's file.
package profile

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
)

// A Catalog holds a suite's profiles. P is a struct with toml tags, and with comment tags that explain the keys.
// If *P has a method Check() error, every loaded profile must pass it.
type Catalog[P any] struct {
	// Files has profiles/NAME.toml for each name, and profiles/base.toml with the values that the others leave out.
	Files fs.FS
	// Names lists the built-in profiles, the default first.
	Names []string
}

// Load returns a built-in profile by its name, a user's by its path, or the default for "". It also returns the name
// to store in the manifest, which holds no folder.
func (c Catalog[P]) Load(choice string) (profile *P, name string, err error) {
	if choice == "" {
		choice = c.Names[0]
	}
	profile = new(P)
	if err := c.decodeBuiltIn("base", profile); err != nil {
		return nil, "", err
	}
	if strings.ContainsAny(choice, `./\`) {
		err = config.DecodeFile(choice, profile)
	} else if err = suggest.Check("profile", choice, c.Names); err == nil {
		err = c.decodeBuiltIn(choice, profile)
	}
	if err != nil {
		return nil, "", err
	}
	if checked, ok := any(profile).(interface{ Check() error }); ok {
		if err := checked.Check(); err != nil {
			return nil, "", fmt.Errorf("%s: %w", choice, err)
		}
	}
	return profile, strings.TrimSuffix(path.Base(strings.ReplaceAll(choice, `\`, "/")), ".toml"), nil
}

func (c Catalog[P]) decodeBuiltIn(name string, into *P) error {
	text, err := fs.ReadFile(c.Files, "profiles/"+name+".toml")
	if err != nil {
		return err
	}
	return config.Decode(name, text, into)
}

// Print writes a whole profile, with comments, for a user to edit.
func (c Catalog[P]) Print(w io.Writer, choice string) error {
	profile, _, err := c.Load(choice)
	if err != nil {
		return err
	}
	return Write(w, profile)
}

// Write is Print for a profile that is already loaded.
func Write(w io.Writer, profile any) error { return toml.NewEncoder(w).Encode(profile) }

// Within refuses a key's values that are out of range.
func Within[T int | int64 | float64](key string, least, most T, values ...T) error {
	for _, value := range values {
		if value < least || value > most || math.IsNaN(float64(value)) {
			return fmt.Errorf("%s is %v, and must be from %v to %v", key, value, least, most)
		}
	}
	return nil
}
