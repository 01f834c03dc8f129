// Package fleet is the engine harness of every suite. It reads what each target names, starts the engine or attaches
// to it, pins and samples it, holds it to its memory, and says why it died.
//
//	engines, err := fleet.New(request, fleet.Suite{Name: "graph", CheckURL: driver.CheckURL}, flags)
//	defer engines.Close()
//	running, err := engines.Members[0].Open(ctx, engine.Options{})
//	defer running.Close()
//	target.Describe(running.Describe)
//	err = running.Diagnose(ctx, query(running.URL()))
package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"benchpub/collect/engine"
	"benchpub/collect/host"
	"benchpub/collect/measure"
	"benchpub/internal/process"
)

// A Fleet is the targets of one run, and the resources that they and the client get.
type Fleet struct {
	Members []*Member
	// ServerCPUs and ClientCPUs are nil, and Memory is zero, unless the flags gave them. They win over a suite's own choice.
	ServerCPUs, ClientCPUs []int
	Memory                 int64
	// MemoryLimit is the size in bytes past which a started engine is stopped. It is zero on a machine of unknown size.
	MemoryLimit int64

	manager *engine.Manager
	// allowedCPUs and threads are what this process had at first.
	allowedCPUs []int
	threads     int
	pinned      bool
}

// New checks the targets and the flags, and pins the client. It installs and starts nothing.
func New(request measure.Request, suite Suite, flags Flags) (*Fleet, error) {
	if len(request.Targets) == 0 {
		return nil, fmt.Errorf("name at least one --target: %s", suite.choices())
	}
	f, err := Pin(flags)
	if err != nil {
		return nil, err
	}
	if err := f.enlist(request, suite, flags); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Pin returns a fleet without targets, for a run that measures only the client.
func Pin(flags Flags) (*Fleet, error) {
	const mostThreads = 4096
	f := &Fleet{allowedCPUs: process.AllowedCPUs(), Memory: int64(flags.MemoryMB) << 20}
	var serverErr, clientErr error
	f.ServerCPUs, serverErr = process.ParseCPUs(flags.ServerCPUs)
	f.ClientCPUs, clientErr = process.ParseCPUs(flags.ClientCPUs)
	if err := errors.Join(serverErr, clientErr); err != nil {
		return nil, err
	}
	if flags.ClientThreads < 0 || flags.ClientThreads > mostThreads {
		return nil, fmt.Errorf("--client-threads must be from 1 to %d", mostThreads)
	}
	if f.ClientCPUs != nil {
		if f.ServerCPUs == nil {
			f.ServerCPUs = slices.DeleteFunc(slices.Clone(f.allowedCPUs), func(cpu int) bool { return slices.Contains(f.ClientCPUs, cpu) })
		}
		if err := f.PinClient(f.ClientCPUs); err != nil {
			return nil, fmt.Errorf("--client-cpus: %w", err)
		}
	}
	if threads := cmp.Or(flags.ClientThreads, len(f.ClientCPUs)); threads > 0 {
		f.threads = runtime.GOMAXPROCS(threads)
	}
	return f, nil
}

func (f *Fleet) enlist(request measure.Request, suite Suite, flags Flags) (err error) {
	for _, target := range request.Targets {
		member := &Member{Target: target, Settings: map[string]string{}, fleet: f}
		if err := suite.resolve(member); err != nil {
			return fmt.Errorf("target %s: %w", target.Label, err)
		}
		f.Members = append(f.Members, member)
	}
	if err := flags.assign(f.Members, suite); err != nil {
		return err
	}
	// In whole GiB, so that machines of one kind get one limit.
	f.MemoryLimit = cmp.Or(f.Memory, host.MemoryBytes()>>30*3/4<<30)
	f.manager, err = engine.NewManager(request.Log)
	return err
}

// PinClient moves this process to the CPUs of --client-cpus, or else to those given, until Close.
func (f *Fleet) PinClient(cpus []int) error {
	if f.ClientCPUs != nil {
		cpus = f.ClientCPUs
	}
	f.pinned = f.pinned || len(cpus) > 0
	return process.PinSelf(cpus)
}

// TempDir makes a folder for data that engines read. It is removed by the next run if this one is killed.
func (f *Fleet) TempDir(name string) (dir string, remove func(), err error) {
	return f.manager.TempDir(name)
}

// Close gives the client back its CPUs and threads. Engines are closed by whoever opened them.
func (f *Fleet) Close() error {
	if f.threads > 0 {
		runtime.GOMAXPROCS(f.threads)
	}
	if !f.pinned {
		return nil
	}
	return process.PinSelf(f.allowedCPUs)
}
