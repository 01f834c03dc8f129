package graph

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"strconv"

	"benchpub/collect/graph/driver"
	"benchpub/schemas"
)

func (s *subject) report(code string, severe bool, format string, args ...any) {
	s.reportOn("", code, severe, format, args...)
}

func (s *subject) reportOn(name, code string, severe bool, format string, args ...any) {
	s.Report(schemas.Finding{Code: code, Message: fmt.Sprintf(format, args...), Case: name, Severe: severe})
}

// describe puts what the server says of itself in the manifest, with the doubts that it raises.
func (s *subject) describe() {
	if s.version != "" {
		return
	}
	server := s.server
	if s.Attached() {
		s.Identify(server.Engine, server.Version)
	}
	s.Describe(func(info *schemas.Target) {
		s.engine.Describe(info)
		info.Version = server.Version
		maps.Copy(info.Settings, server.Settings)
		maps.Copy(info.Facts, server.Facts)
		info.Settings["client_threads"] = strconv.Itoa(runtime.GOMAXPROCS(0))
	})
	s.version = server.Engine + " " + cmp.Or(server.Version, "of an unknown version")
	if server.Version == driver.PlaceholderVersion {
		s.report("placeholder_version", false, "FalkorDB reports the placeholder version 999999, as untagged builds do. "+
			"Use a tagged image, or identify the build with --server-image.")
	}
	for _, other := range s.subjects {
		if other != s && other.version == s.version && other.Image == s.Image && server.Version != "" {
			s.report("identical_versions", false,
				"It runs the identical version as %s, %s, so a difference comes from settings, data or noise.", other.Label, s.version)
			break
		}
	}
	if limit, _ := strconv.Atoi(server.Settings["RESULTSET_SIZE"]); limit > 0 {
		s.report("result_limit", false, "RESULTSET_SIZE cuts every answer at %d rows. Set it to -1, or longer answers will be wrong.",
			limit)
	}
}
