package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"benchpub/collect/engine"
	"benchpub/internal/process"
	"benchpub/schemas"
)

// An Engine is a member that is up, from Open until Close.
type Engine struct {
	member *Member
	// Instance is nil unless we started the engine. Restart and stop it through the Engine.
	Instance *engine.Instance
	// Sampler is nil unless the member is Sampled.
	Sampler *engine.Sampler

	// outgrown says that we killed the current process for its size.
	outgrown atomic.Bool
	// kernelKills is the system's count of kills for want of memory, when that process started.
	kernelKills int64
}

// Open starts a managed member with empty data, or begins to sample an attached one. The defaults are the suite's
// choices, over which the user's flags win.
func (m *Member) Open(ctx context.Context, defaults engine.Options) (*Engine, error) {
	e := &Engine{member: m}
	var err error
	if !m.Managed() {
		e.Sampler, err = engine.SampleAttached(m.pid, m.cgroup)
		return e, err
	}
	if e.Instance, err = m.fleet.manager.Start(ctx, m.Recipe, m.launchOptions(defaults)); err != nil {
		return nil, m.suspectSettings(err)
	}
	e.Sampler = e.Instance.Sample()
	e.watch()
	return e, nil
}

// suspectSettings adds the user's settings to a failure to start, since an engine's log need not name one that it refused.
func (m *Member) suspectSettings(err error) error {
	if len(m.Settings) == 0 || errors.Is(err, context.Canceled) {
		return err
	}
	names := strings.Join(slices.Sorted(maps.Keys(m.Settings)), ", ")
	return fmt.Errorf("%w\nan engine may not start with a setting that it does not know: check --set %s", err, names)
}

func (m *Member) launchOptions(defaults engine.Options) engine.Options {
	options := defaults
	options.Settings = map[string]string{}
	maps.Copy(options.Settings, defaults.Settings)
	maps.Copy(options.Settings, m.Settings)
	options.Memory = cmp.Or(m.fleet.Memory, defaults.Memory)
	if m.fleet.ServerCPUs != nil {
		options.CPUs = m.fleet.ServerCPUs
	}
	return options
}

// URL is where the server listens. It is nil for an engine that is spoken to on standard input, or is in this process.
func (e *Engine) URL() *url.URL {
	if e.Instance == nil || e.Instance.URL() == "" {
		return e.member.Address()
	}
	address, _ := url.Parse(e.Instance.URL()) // the recipes' URLs are tested
	return address
}

// Describe fills in the target's entry in a manifest: its recipe and settings, and what the flags add.
func (e *Engine) Describe(info *schemas.Target) {
	if e.Instance != nil {
		e.Instance.Describe(info)
	}
	if info.Settings == nil {
		info.Settings = map[string]string{}
	}
	if info.Facts == nil {
		info.Facts = map[string]string{}
	}
	f := e.member.fleet
	if f.ClientCPUs != nil {
		info.Settings["client_cpus"] = process.FormatCPUs(f.ClientCPUs)
	}
	if f.threads > 0 {
		info.Settings["client_threads"] = strconv.Itoa(runtime.GOMAXPROCS(0))
	}
	if e.member.Image != "" {
		info.Facts["image"] = e.member.Image
	}
}

// Identify puts in the manifest what an attached server says that it is, with what its recipe knows, if it has one.
func (m *Member) Identify(name, version string) {
	m.Describe(func(info *schemas.Target) {
		if recipe, err := engine.Lookup(name); err == nil && !recipe.Start.Stdio {
			recipe.Describe(info)
			delete(info.Facts, "licence") // a running server may be another edition
		}
		info.Engine, info.Version = name, version
	})
}

// Restart stops a started engine gracefully, if it still runs, and starts it on the same data and port.
func (e *Engine) Restart(ctx context.Context) error {
	if err := e.Instance.Restart(ctx); err != nil {
		return e.Diagnose(ctx, err)
	}
	e.watch()
	return nil
}

// Close stops a started engine and removes its data. It leaves an attached one running. It may be called again, and on nil.
func (e *Engine) Close() {
	if e == nil {
		return
	}
	e.Sampler.Stop()
	if e.Instance != nil {
		e.Instance.Stop()
	}
}

// Kill is Close without the moment that an engine gets to release what it holds outside its folder.
func (e *Engine) Kill() {
	if e.Instance != nil {
		e.Instance.Kill()
	}
	e.Close()
}

// Suspend is Close for an engine that was opened with a Keep key, and leaves its data for a resumed run.
func (e *Engine) Suspend() {
	e.Sampler.Stop()
	if e.Instance != nil {
		e.Instance.Suspend()
	}
}
