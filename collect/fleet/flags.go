package fleet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/engine"
	"benchpub/internal/process"
	"benchpub/internal/suggest"
)

// Flags are the options that mean the same in every suite.
type Flags struct {
	// Settings are [LABEL:]NAME=VALUE. Images, PIDs and Cgroups are [LABEL=]VALUE.
	Settings, Images, PIDs, Cgroups []string
	// MemoryMB sizes each started engine's heap and buffers, and is its limit.
	MemoryMB               uint32
	ServerCPUs, ClientCPUs string
	ClientThreads          int
}

// A labelledFlag gives each value to the target whose label precedes it, or else to all that it suits.
type labelledFlag struct {
	name      string
	values    []string
	separator string
	suits     func(*Member) bool
	// suited describes those targets.
	suited string
	set    func(m *Member, value string) error
}

func (f Flags) assign(members []*Member, suite Suite) (err error) {
	const running = "servers that are given by URL; those that benchpub starts are always sampled"
	for _, flag := range []labelledFlag{
		{"--set", f.Settings, ":", suite.takesSettings, "engines that benchpub starts and that have settings", (*Member).addSetting},
		{"--server-pid", f.PIDs, "=", (*Member).Attached, running, (*Member).setPID},
		{"--server-cgroup", f.Cgroups, "=", (*Member).Attached, running, (*Member).setCgroup},
		{"--server-image", f.Images, "=", func(*Member) bool { return true }, "", (*Member).setImage},
	} {
		for _, value := range flag.values {
			if fault := flag.give(members, value); fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", flag.name, fault))
			}
		}
	}
	return err
}

func (f labelledFlag) give(members []*Member, value string) error {
	var labels []string
	for _, m := range members {
		labels = append(labels, m.Label)
	}
	label, rest, found := strings.Cut(value, f.separator)
	if found && !strings.Contains(label, "=") {
		i := slices.Index(labels, label)
		if i < 0 {
			return suggest.Unknown("target", label, labels)
		}
		members, labels, value = members[i:i+1], labels[i:i+1], rest
	}
	if !slices.ContainsFunc(members, f.suits) {
		return fmt.Errorf("it does not apply to %s: it is for %s", strings.Join(labels, " or "), f.suited)
	}
	for _, m := range members {
		if !f.suits(m) {
			continue
		}
		if err := f.set(m, value); err != nil {
			return err
		}
	}
	return nil
}

func (m *Member) addSetting(pair string) error {
	settings, err := engine.ParseSettings([]string{pair})
	maps.Copy(m.Settings, settings)
	return err
}

func (m *Member) setPID(text string) (err error) {
	m.pid, err = strconv.Atoi(text)
	if err != nil || m.pid < 1 {
		return fmt.Errorf("%q is not a process id", text)
	}
	_, err = process.Find(m.pid)
	return err
}

func (m *Member) setCgroup(dir string) error {
	m.cgroup = dir
	_, err := process.CgroupUsage(dir)
	return err
}

func (m *Member) setImage(image string) error {
	m.Image = image
	return nil
}
