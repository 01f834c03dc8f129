package bisect

import "slices"

// state is what is known of a commit.
type state int

const (
	unknown state = iota
	fast
	slow
	unmeasurable
)

// A chain is a line of commits from a good one to a bad one.
type chain struct {
	commits []string
	states  []state
}

func newChain(good string, later []string) *chain {
	c := &chain{commits: append([]string{good}, later...), states: make([]state, 1+len(later))}
	c.states[0], c.states[len(later)] = fast, slow
	return c
}

// bracket returns the first slow commit, and the last fast one before it.
func (c *chain) bracket() (low, high int) {
	high = slices.Index(c.states, slow)
	for low = high - 1; c.states[low] != fast; {
		low--
	}
	return low, high
}

// next returns the commit that is nearest the middle of the bracket and not yet tried, and how many such there are.
func (c *chain) next() (at, left int) {
	low, high := c.bracket()
	distance := func(i int) int { return max(2*i-low-high, low+high-2*i) }
	for i := low + 1; i < high; i++ {
		if c.states[i] != unknown {
			continue
		}
		if left == 0 || distance(i) < distance(at) {
			at = i
		}
		left++
	}
	return at, left
}
