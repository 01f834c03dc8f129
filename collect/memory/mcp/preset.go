package mcp

import (
	"embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
)

//go:embed presets/*.toml
var presets embed.FS

// Preset says how to start a memory server, and what it calls its tools and fields.
type Preset struct {
	Name string `toml:"-"`
	// Engine names a recipe that installs and starts the server; without one, Command does.
	Engine  string   `toml:"engine"`
	Command []string `toml:"command"`
	// Embedder names what the server embeds with, unless EndpointEnv points it at an endpoint.
	Embedder    string            `toml:"embedder"`
	Env         map[string]string `toml:"env"`
	EndpointEnv map[string]string `toml:"endpoint_env"`
	// Caveats become findings.
	Caveats []string `toml:"caveats"`

	Add       Tool `toml:"add"`
	Search    Tool `toml:"search"`
	Remove    Tool `toml:"remove"`
	Navigate  Tool `toml:"navigate"`
	Reinforce Tool `toml:"reinforce"`
	Decay     Tool `toml:"decay"`
}

// Tool maps one operation to a server's tool. A field of a reply is a path: see field.
type Tool struct {
	Name      string         `toml:"tool"`
	Arguments map[string]any `toml:"arguments"`

	// ID is in the reply of Add, in each result of Search, and, if given, in each step of Navigate's path.
	ID string `toml:"id"`
	// Results is the field that lists what a search found. Overfetch multiplies
	// the number asked for, where one drawer can fill several places.
	Results   string `toml:"results"`
	Overfetch int    `toml:"overfetch"`

	// Path is the field that lists the ids, or objects with an ID, of a route.
	Path     string `toml:"path"`
	Cost     string `toml:"cost"`
	Expanded string `toml:"expanded"`
	// NoRoute is the text by which an error only says that there is no path.
	NoRoute string `toml:"no_route"`
	// Restart says that the server completes its graph only when it loads saved data.
	Restart bool `toml:"restart"`
}

// PresetNames lists the built-in presets.
func PresetNames() []string { return config.Names(presets, "presets") }

// LoadPreset reads a built-in preset, or the user's file where name ends in .toml.
func LoadPreset(name string) (*Preset, error) {
	p := &Preset{Name: strings.TrimSuffix(filepath.Base(name), ".toml")}
	text, err := presets.ReadFile("presets/" + name + ".toml")
	if err == nil {
		err = config.Decode(name, text, p)
	} else {
		err = config.DecodeFile(name, p)
	}
	if err != nil {
		return nil, err
	}
	if err := p.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func (p *Preset) check() error {
	for _, need := range []struct{ key, value string }{
		{"embedder", p.Embedder}, {"add.tool", p.Add.Name}, {"add.id", p.Add.ID}, {"search.tool", p.Search.Name}, {"search.id", p.Search.ID},
	} {
		if need.value == "" {
			return fmt.Errorf("%s is missing; docs/extending.md describes the keys", need.key)
		}
	}
	for _, t := range []struct {
		Tool
		placeholders string
	}{
		{p.Add, "{text} {wing} {room} {closet} {source} {importance}"}, {p.Search, "{query} {k}"},
		{p.Remove, "{id}"}, {p.Navigate, "{from} {to}"}, {p.Reinforce, "{id}"},
	} {
		var err error
		fill(t.Arguments, func(placeholder string) any {
			if unknown := suggest.Check("placeholder", placeholder, strings.Fields(t.placeholders)); unknown != nil {
				err = fmt.Errorf("tool %s: %w", t.Name, unknown)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fill copies arguments, replacing each string that is one {placeholder} with a value of its own type.
func fill(template any, value func(placeholder string) any) any {
	switch t := template.(type) {
	case string:
		if strings.HasPrefix(t, "{") && strings.HasSuffix(t, "}") {
			return value(t)
		}
	case []any:
		filled := slices.Clone(t)
		for i := range filled {
			filled[i] = fill(t[i], value)
		}
		return filled
	case map[string]any:
		filled := maps.Clone(t)
		for key := range filled {
			filled[key] = fill(t[key], value)
		}
		return filled
	}
	return template
}
