package schemas

import (
	"cmp"
	"strings"
)

// Platform spells the host's system and architecture as Go does, such as
// "linux/amd64", whichever tool described them. A part that is not known is empty, and so is the whole if both are.
func (h Host) Platform() string {
	if h.OS == "" && h.Arch == "" {
		return ""
	}
	return system(h.OS) + "/" + architecture(h.Arch)
}

// system drops the distribution and version, which change under a job that stays the same.
func system(name string) string {
	name = strings.ToLower(name)
	for _, known := range [...][2]string{
		{"darwin", "darwin"}, {"macos", "darwin"}, {"mac os", "darwin"}, {"os x", "darwin"}, {"windows", "windows"}, {"win32", "windows"},
		{"freebsd", "freebsd"}, {"openbsd", "openbsd"}, {"netbsd", "netbsd"}, {"dragonfly", "dragonfly"}, {"android", "android"},
		{"solaris", "solaris"}, {"sunos", "solaris"}, {"illumos", "illumos"},
	} {
		if strings.Contains(name, known[0]) {
			return known[1]
		}
	}
	switch name {
	case "", "aix", "ios", "js", "plan9", "wasip1":
		return name
	}
	return "linux" // under the name of one of its distributions
}

func architecture(name string) string {
	name = strings.ToLower(name)
	switch name {
	case "x86_64", "x86-64", "x64":
		return "amd64"
	case "aarch64":
		return "arm64"
	case "x86", "i386", "i686":
		return "386"
	}
	return name
}

// MeasuredOn returns the run's platform, as Host.Platform spells it.
func (m *Manifest) MeasuredOn() string { return cmp.Or(m.Platform, m.Host().Platform()) }

// AssumePlatform gives the run a platform if it names none.
func (m *Manifest) AssumePlatform(platform string) {
	if m.MeasuredOn() == "" {
		m.Platform = platform
	}
}

// MachineName returns the name that the user gave the run's machine. It is empty where Machine only hashes the hardware.
func (m *Manifest) MachineName() string {
	hash := strings.TrimPrefix(m.Machine, "mixed-")
	if len(hash) == 12 && strings.Trim(hash, "0123456789abcdef") == "" {
		return ""
	}
	return m.Machine
}
