package units

import "strings"

// IsSpeed reports whether a stored unit is a time or a rate.
func IsSpeed(unit string) bool { return unit == Seconds || strings.HasSuffix(unit, "/s") }
