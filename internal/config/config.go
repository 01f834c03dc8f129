package config

import (
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"benchpub/internal/textfile"
)

// DefaultFile is read from the working folder when it is there.
const DefaultFile = "benchpub.toml"

// Sections are the tables of benchpub.toml that are not flags.
type Sections struct {
	// Directions says which way metrics are better, by name or pattern.
	Directions map[string]string `toml:"directions"`
	// Renames maps a case's old name to its new one, so that its history goes on.
	Renames     map[string]string `toml:"renames"`
	Site        Site              `toml:"site"`
	Private     Private           `toml:"private"`
	Leaderboard Leaderboard       `toml:"leaderboard"`
}

// Private is the table [private].
type Private struct {
	// Keep lists words and hosts that may be stored and published, though benchpub does not know them to be harmless.
	Keep []string `toml:"keep"`
}

// Config is benchpub.toml.
type Config struct {
	Sections
	// Flags holds every other key: defaults for the flags of the same names,
	// for all commands at the top level and for one in the table of its name.
	Flags map[string]any
}

// SectionNames lists the keys of Sections.
func SectionNames() []string {
	names, _ := tomlFields(reflect.TypeFor[Sections]())
	return names
}

// Load reads the file at path. A missing DefaultFile is an empty configuration.
func Load(path string) (*Config, error) {
	config := &Config{}
	data, err := textfile.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && path == DefaultFile {
		return config, nil
	} else if err != nil {
		return nil, err
	}
	if err := Decode(path, data, &config.Flags); err != nil {
		return nil, err
	}
	sections := SectionNames()
	for _, name := range sections {
		delete(config.Flags, name)
	}
	// The flags' keys are unknown to Sections too, but are checked against the commands.
	err = decodeStrictly(data, &config.Sections)
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		missing.Errors = slices.DeleteFunc(missing.Errors, func(e toml.DecodeError) bool { return !slices.Contains(sections, e.Key()[0]) })
		if len(missing.Errors) == 0 {
			return config, nil
		}
	}
	return config, explain(path, err, &config.Sections)
}
