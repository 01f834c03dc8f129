package schemas

import (
	"maps"
	"strconv"
	"strings"
)

// The names in the policy of a harness's benchmarks.
const (
	// PolicyBenchTime is the time of one round, or a count of iterations such as 500x.
	PolicyBenchTime = "benchtime"
	// PolicyProcs is Go's GOMAXPROCS.
	PolicyProcs = "gomaxprocs"
)

// JudgedPolicy is the part of a case's policy in which two sides must agree. The time of a round is no part of it,
// since a harness reports the cost of one operation however long it runs.
func (c *Case) JudgedPolicy() map[string]string {
	benchTime, has := c.Policy[PolicyBenchTime]
	if !has || strings.HasSuffix(benchTime, "x") {
		return c.Policy
	}
	return without(c.Policy, PolicyBenchTime)
}

// SeriesPolicy is the part of a case's policy that starts a new series when it changes. Using every core is what
// Go does unasked, so it is the same on any machine, and the same as in an import, which has no policy.
func (m *Manifest) SeriesPolicy(c *Case) map[string]string {
	policy := c.JudgedPolicy()
	if procs, has := policy[PolicyProcs]; has && procs == strconv.Itoa(m.Host().Cores) {
		return without(policy, PolicyProcs)
	}
	return policy
}

func without(policy map[string]string, name string) map[string]string {
	rest := maps.Clone(policy)
	delete(rest, name)
	return rest
}
