package vector

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/engine"
	"benchpub/collect/fleet"
	"benchpub/internal/process"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// machine is what passes are resolved against.
type machine struct {
	schemas.Host
	// cpus are all that we may use, and cores one thread of each performance core. Both are nil where nothing can be pinned.
	cpus, cores []int
}

// resources are a Pass as this machine can give it.
type resources struct {
	*Pass
	name string
	// exclusive passes run one engine at a time.
	exclusive              bool
	serverCPUs, clientCPUs []int
	memory                 int64
	buildThreads           int
	findings               []schemas.Finding
}

// memoryShare is the most of a machine's memory that its engines get together; the rest is the client's and the system's.
const memoryShare = 0.8

// resolve fits a pass to the machine, for a number of engines that we start. What the user's flags gave the fleet wins.
func resolve(name string, pass *Pass, m machine, engines int, given *fleet.Fleet) *resources {
	r := &resources{Pass: pass, name: name, exclusive: name == tuned && engines > 0}
	if engines == 0 {
		return r
	}
	if given.ServerCPUs != nil {
		r.serverCPUs, r.clientCPUs = given.ServerCPUs, given.ClientCPUs
	} else {
		r.divideCPUs(m)
	}
	r.buildThreads = min(pass.BuildThreads, cmp.Or(len(r.serverCPUs), m.Cores, 1))
	if r.buildThreads < pass.BuildThreads {
		r.report("clamped", "builds get %d threads of the %d asked for", r.buildThreads, pass.BuildThreads)
	}
	if given.Memory > 0 {
		r.memory = given.Memory
		return r
	}
	if r.exclusive {
		engines = 1
	}
	const fallback = 4 << 30 // for a system that does not tell its memory
	r.memory = int64(cmp.Or(pass.MemoryGB*(1<<30), pass.MemoryPct/100*float64(cmp.Or(m.MemoryBytes, fallback))))
	if room := int64(memoryShare * float64(m.MemoryBytes) / float64(engines)); room > 0 && r.memory > room {
		r.report("clamped", "each engine gets %s of the %s asked for, to fit this machine", size(room), size(r.memory))
		r.memory = room
	}
	return r
}

func (r *resources) divideCPUs(m machine) {
	if len(m.cores) < 2 {
		r.report("shared_cores", "the client and the servers share cores, because this machine cannot keep them apart")
		return
	}
	clients := min(r.ClientCPUs, max(1, len(m.cores)/3))
	r.clientCPUs = m.cores[len(m.cores)-clients:]
	if r.ServerCPUs > 0 {
		r.serverCPUs = m.cores[:min(r.ServerCPUs, len(m.cores)-clients)]
	} else {
		r.serverCPUs = slices.DeleteFunc(slices.Clone(m.cpus), func(cpu int) bool { return slices.Contains(r.clientCPUs, cpu) })
		if m.PhysicalCores > 0 && m.PhysicalCores < m.Cores {
			r.report("shared_cores", "the server may run on the second threads of the client's cores")
		}
	}
	if clients < r.ClientCPUs {
		r.report("clamped", "the client gets %d of the %d cores asked for", clients, r.ClientCPUs)
	}
	if len(r.serverCPUs) < r.ServerCPUs {
		r.report("clamped", "the servers get %d of the %d cores asked for", len(r.serverCPUs), r.ServerCPUs)
	}
}

// report adds to the pass's one finding of that code.
func (r *resources) report(code, format string, args ...any) {
	const remedy = ". Use a larger machine, or divide this one with --server-cpus, --client-cpus and --memory-mb."
	text := fmt.Sprintf(format, args...)
	if i := slices.IndexFunc(r.findings, func(f schemas.Finding) bool { return f.Code == code }); i >= 0 {
		r.findings[i].Message = strings.TrimSuffix(r.findings[i].Message, remedy) + "; " + text + remedy
		return
	}
	r.findings = append(r.findings, schemas.Finding{Code: code, Message: fmt.Sprintf("In the %s pass, %s%s", r.name, text, remedy)})
}

func (r *resources) engineOptions(name string) engine.Options {
	options := engine.Options{CPUs: r.serverCPUs, Memory: r.memory, Settings: map[string]string{}}
	threads := strings.NewReplacer("{build_threads}", strconv.Itoa(r.buildThreads), "{build_helpers}", strconv.Itoa(r.buildThreads-1))
	for key, value := range r.Settings[name] {
		options.Settings[key] = threads.Replace(value)
	}
	return options
}

// describe returns what the pass adds to the settings of an engine that we start.
func (r *resources) describe() map[string]string {
	return map[string]string{
		"client_cpus":   cmp.Or(process.FormatCPUs(r.clientCPUs), "not pinned"),
		"build_threads": strconv.Itoa(r.buildThreads),
	}
}

// machineFindings are the doubts that hold whatever the pass, for engines on this machine.
func machineFindings(m machine, targets []*target) []schemas.Finding {
	var findings []schemas.Finding
	if m.Hybrid {
		findings = append(findings, schemas.Finding{Code: "hybrid_cores", Message: "This CPU has performance and efficiency cores. " +
			"Only the normalized pass keeps engines to the fast ones; for the other, name them with --server-cpus."})
	}
	usesIt := slices.ContainsFunc(targets, func(t *target) bool { return t.dialect.Name == "mariadb" || t.dialect.Name == "alisql" })
	if usesIt && !slices.Contains(m.SIMD, "avx512f") {
		findings = append(findings, schemas.Finding{Code: "no_avx512", Message: "This CPU lacks AVX-512, for which MariaDB and AliSQL " +
			"have faster distance code. If your servers have it, measure on one of them."})
	}
	return findings
}

// marchFindings compares the compiler targets of the engines for which one is known.
func marchFindings(targets []*target) []schemas.Finding {
	var known []string
	distinct := map[string]bool{}
	for _, t := range targets {
		if t.march != "" {
			known, distinct[t.march] = append(known, t.Label+" with "+t.march), true
		}
	}
	if len(distinct) < 2 {
		return nil
	}
	message := "The engines were built with different -march (" + strings.Join(known, ", ") + "), so this run also compares compiler flags."
	return []schemas.Finding{{Code: "march_differs", Message: message, Severe: true}}
}

func size(bytes int64) string { return units.Format(float64(bytes), units.Bytes) }
