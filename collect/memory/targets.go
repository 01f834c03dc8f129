package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"benchpub/collect/engine"
	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/memory/embed"
	"benchpub/collect/memory/mcp"
	"benchpub/collect/memory/palace"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

// subject is a target whose spec has been understood.
type subject interface {
	// open returns an empty store.
	open(ctx context.Context) (store, error)
}

const embeddedName = "embedded"

// parseTargets makes the fleet, in which an embedded palace has no recipe, and a server that of its preset.
func parseTargets(request measure.Request, options *Options) (*fleet.Fleet, map[*measure.Target]subject, error) {
	presets := map[*measure.Target]*mcp.Preset{}
	engines, err := fleet.New(request, fleet.Suite{
		Name: suiteName, TakesSettings: func(*fleet.Member) bool { return true },
		Resolve: func(target *measure.Target) (recipe *engine.Recipe, own bool, err error) {
			if kind, rest := splitSpec(target.Spec); kind != embeddedName {
				presets[target], recipe, err = parseServer(kind, rest)
			}
			return recipe, true, err
		},
	}, options.Fleet)
	if err != nil {
		return nil, nil, err
	}
	subjects := map[*measure.Target]subject{}
	for _, member := range engines.Members {
		if member.Managed() {
			subjects[member.Target], err = newServerSubject(member, presets[member.Target], options)
		} else {
			subjects[member.Target], err = parseEmbedded(member, options)
		}
		if err != nil {
			return nil, nil, errors.Join(fmt.Errorf("target %s: %w", member.Label, err), engines.Close())
		}
		member.Describe(func(info *schemas.Target) { info.Settings["embedder"] = member.Model })
	}
	return engines, subjects, nil
}

// splitSpec cuts KIND:REST, where KIND may be a Windows path.
func splitSpec(spec string) (kind, rest string) {
	drive := min(len("C:"), len(spec))
	kind, rest, _ = strings.Cut(spec[drive:], ":")
	return spec[:drive] + kind, rest
}

// endpoint returns the embeddings endpoint at an address, or nil where the address names none.
func (o *Options) endpoint(address, model string) (*embed.Endpoint, error) {
	if address == "" || address == "lexical" {
		return nil, nil
	}
	u, err := embed.ParseURL(address)
	if err == nil && model == "" {
		err = errors.New("name the endpoint's model with --embedding-model: it is sent with each request, and labels every result")
	}
	return &embed.Endpoint{URL: u, Model: model, Key: o.APIKey, Timeout: o.Timeout}, err
}

type embeddedSubject struct {
	options  palace.Options
	embedder embed.Embedder
}

func (s embeddedSubject) open(context.Context) (store, error) {
	return embedded{palace.New(s.embedder.Fresh(), s.options), s.options}, nil
}

func parseEmbedded(target *fleet.Member, options *Options) (subject, error) {
	_, list := splitSpec(target.Spec)
	given, err := engine.ParseSettings(strings.FieldsFunc(list, func(r rune) bool { return r == ',' }))
	if err != nil {
		return nil, err
	}
	maps.Copy(given, target.Settings)
	settings := map[string]string{
		"search": "indexed", "threshold": "0", "weights": "default", "build_width": "100", "search_width": "50", "max_iterations": "10000",
		"embedder": options.Embedder, "model": options.Model,
	}
	for name, value := range given {
		if err := suggest.Check("setting", name, slices.Sorted(maps.Keys(settings))); err != nil {
			return nil, err
		}
		settings[name] = value
	}
	s := embeddedSubject{embedder: embed.NewLexical()}
	if s.options, err = palaceOptions(settings); err != nil {
		return nil, err
	}
	if endpoint, err := options.endpoint(settings["embedder"], settings["model"]); err != nil {
		return nil, err
	} else if endpoint != nil {
		s.embedder = endpoint
	}
	delete(settings, "model")
	target.Model = s.embedder.Name()
	target.Describe(func(info *schemas.Target) {
		info.Engine, info.Settings = "benchpub reference palace", settings
		info.Facts["language"], info.Facts["store"] = "Go", "memory"
	})
	return s, nil
}

func palaceOptions(settings map[string]string) (o palace.Options, err error) {
	faults := []error{
		suggest.Check("search", settings["search"], []string{"indexed", "brute_force"}),
		suggest.Check("weights preset", settings["weights"], slices.Sorted(maps.Keys(palace.Presets()))),
	}
	count := func(name string) int {
		value, err := strconv.Atoi(settings[name])
		if err != nil || value < 1 {
			faults = append(faults, fmt.Errorf("%s is %q: give a positive whole number", name, settings[name]))
		}
		return value
	}
	o = palace.Options{
		BruteForce: settings["search"] == "brute_force", Weights: palace.Presets()[settings["weights"]],
		BuildWidth: count("build_width"), SearchWidth: count("search_width"), MaxIterations: count("max_iterations"),
	}
	if o.Threshold, err = strconv.ParseFloat(settings["threshold"], 64); err != nil || !(o.Threshold >= -1 && o.Threshold <= 1) {
		faults = append(faults, fmt.Errorf("threshold is %q: give a cosine similarity from -1 to 1", settings["threshold"]))
	}
	return o, errors.Join(faults...)
}

type serverSubject struct {
	target  *fleet.Member
	preset  *mcp.Preset
	env     []string
	options *Options
}

// parseServer reads PRESET[@VERSION] or PRESET:COMMAND, where PRESET is a name or a .toml file.
func parseServer(name, command string) (*mcp.Preset, *engine.Recipe, error) {
	version := ""
	if !strings.HasSuffix(name, ".toml") {
		name, version, _ = strings.Cut(name, "@")
		if err := suggest.Check("target", name, append(mcp.PresetNames(), embeddedName)); err != nil {
			return nil, nil, fmt.Errorf("%w; or name a preset file that ends in .toml", err)
		}
	}
	preset, err := mcp.LoadPreset(name)
	if err != nil {
		return nil, nil, err
	}
	recipe, err := recipeFor(preset, version, command)
	return preset, recipe, err
}

func newServerSubject(target *fleet.Member, preset *mcp.Preset, options *Options) (subject, error) {
	s := &serverSubject{target: target, preset: preset, options: options}
	for _, caveat := range preset.Caveats {
		target.Report(schemas.Finding{Code: "server_caveat", Message: caveat})
	}
	target.Describe(target.Recipe.Describe)
	err := s.chooseEmbedder()
	for name, value := range target.Settings { // An MCP server's settings are its environment.
		s.env = append(s.env, name+"="+value)
	}
	return s, err
}

func recipeFor(preset *mcp.Preset, version, command string) (*engine.Recipe, error) {
	words, err := shellquote.Split(command)
	if err != nil {
		return nil, fmt.Errorf("the server's command: %w", err)
	}
	if len(words) == 0 && preset.Engine != "" {
		return engine.Lookup(strings.TrimSuffix(preset.Engine+"@"+version, "@"))
	}
	if len(words) == 0 {
		words = preset.Command
	}
	switch {
	case version != "":
		return nil, errors.New("benchpub does not install this server, so it cannot choose its version")
	case len(words) == 0:
		return nil, errors.New("nothing starts the server: give command in its preset, or write the target as PRESET:COMMAND")
	}
	return engine.StdioRecipe(preset.Name, words), nil
}

func (s *serverSubject) chooseEmbedder() error {
	endpoint, err := s.options.endpoint(s.options.Embedder, s.options.Model)
	if err != nil {
		return err
	}
	s.target.Model = s.preset.Embedder
	for name, value := range s.preset.Env {
		s.env = append(s.env, name+"="+value)
	}
	if endpoint == nil || len(s.preset.EndpointEnv) == 0 {
		return nil
	}
	s.target.Model = endpoint.Model
	fill := strings.NewReplacer("{url}", endpoint.URL.String(), "{model}", endpoint.Model, "{key}", endpoint.Key)
	for name, value := range s.preset.EndpointEnv {
		s.env = append(s.env, name+"="+fill.Replace(value)) // the later of two entries wins
	}
	return nil
}

func (s *serverSubject) open(ctx context.Context) (store, error) {
	running, err := s.target.Open(ctx, engine.Options{Env: s.env})
	if err != nil {
		return nil, err
	}
	s.target.Describe(running.Describe)
	server, err := mcp.Connect(ctx, running, s.preset, s.options.Timeout)
	if err != nil {
		return nil, err
	}
	s.target.Describe(func(info *schemas.Target) { info.Version = cmp.Or(info.Version, server.Version) })
	return served{server}, nil
}

// embedders says which embedder each target used, for the captions of charts.
func embedders(targets []*measure.Target) string {
	var each []string
	for _, target := range targets {
		each = append(each, target.Label+": "+target.Model)
	}
	if len(targets) > 0 && !slices.ContainsFunc(targets, func(t *measure.Target) bool { return t.Model != targets[0].Model }) {
		return "Embedder: " + targets[0].Model + "."
	}
	return "Embedders: " + strings.Join(each, "; ") + "."
}
