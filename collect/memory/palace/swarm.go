package palace

import (
	"context"
	"math"
	"math/rand/v2"

	"benchpub/collect/memory/queue"
)

const (
	shortlistSize  = 10
	priorPrecision = 0.1
	productive     = 0.5
	// DecayEvery is the number of cycles between decays.
	DecayEvery = 10

	// The swarm has converged when two of these three hold, the first two as means over the window.
	settledWindow   = 20
	settledGrowth   = 5
	settledVariance = 0.05
	settledFrontier = 10
)

// An agent is drawn to one wing's subject, and to what it has not seen.
type agent struct {
	at          int32
	goal        []float32
	temperature float64
	seen        map[int32]int
}

type swarm struct {
	*Palace
	rng     *rand.Rand
	reached map[int32]bool
	// growth and variance have an entry for each cycle.
	growth, variance []float64
}

// Swarm lets five agents explore for at most the given number of cycles, and
// returns how many they took. An agent lays its trail along the route that it
// really walks, so the swarm changes what later path searches pay.
func (p *Palace) Swarm(ctx context.Context, cycles int, seed uint64) (int, error) {
	s := &swarm{Palace: p, rng: rand.New(rand.NewPCG(seed, 0)), reached: map[int32]bool{}}
	agents := s.spawn()
	for cycle := 1; cycle <= cycles; cycle++ {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		before, shortlist := len(s.reached), s.shortlist()
		for i := range agents {
			s.move(&agents[i], shortlist)
		}
		if cycle%DecayEvery == 0 {
			p.Decay()
		}
		s.growth, s.variance = append(s.growth, float64(len(s.reached)-before)), append(s.variance, s.trailVariance())
		if s.converged() {
			return cycle, nil
		}
	}
	return cycles, nil
}

func (s *swarm) spawn() []agent {
	var wings []int32
	for id := range s.nodes {
		if s.nodes[id].level == wing {
			wings = append(wings, int32(id))
		}
	}
	var agents []agent
	// The explorer, generalist, balanced, specialist and exploiter.
	for i, temperature := range []float64{1, 0.7, 0.5, 0.3, 0.1} {
		home := wings[i*len(wings)/5]
		agents = append(agents, agent{home, s.nodes[home].vector, temperature, map[int32]int{}})
	}
	return agents
}

// shortlist favours nodes that are poorly connected or have paid off, and shuns those just explored.
// Exploitation is capped as it is in costs, or the hubs that every route crosses would fill the list.
func (s *swarm) shortlist() []queue.Item {
	var best queue.Min
	for id := range s.nodes {
		n := &s.nodes[id]
		interest := 1/float64(1+len(n.edges)) + min(n.Exploitation, 1) - 0.6*n.Exploration + 0.1*s.rng.NormFloat64()
		best.Keep(queue.Item{Key: interest, ID: int32(id)}, shortlistSize)
	}
	return best.Descending()
}

func (s *swarm) move(a *agent, shortlist []queue.Item) {
	choice, value, highest := int32(noNode), 0.0, math.Inf(-1)
	for _, item := range shortlist {
		n := &s.nodes[item.ID]
		worth := 1/(priorPrecision+float64(a.seen[item.ID])) + max(s.cosine(item.ID, a.goal), 0) + 0.5*min(n.Exploitation, 1) - 0.3*n.Exploration
		// The greatest after Gumbel noise is a draw from the softmax at the agent's temperature.
		if drawn := worth - a.temperature*math.Log(s.rng.ExpFloat64()); item.ID != a.at && drawn > highest {
			choice, value, highest = item.ID, worth, drawn
		}
	}
	a.seen[choice]++
	s.nodes[choice].Exploration += explorationDeposit
	route := s.findRoute(a.at, choice)
	for _, id := range route.edges {
		a.at = s.edges[id].to
		s.reached[a.at] = true
	}
	if route.Found && value > productive {
		s.deposit(route.edges)
	}
}

func (s *swarm) trailVariance() float64 {
	var sum, squares float64
	for i := range s.edges {
		strength := s.edges[i].strength()
		sum, squares = sum+strength, squares+strength*strength
	}
	mean := sum / float64(len(s.edges))
	return squares/float64(len(s.edges)) - mean*mean
}

func (s *swarm) converged() bool {
	if len(s.growth) < settledWindow {
		return false
	}
	still := recentMean(s.growth) < settledGrowth
	even := recentMean(s.variance) < settledVariance
	explored := len(s.nodes)-len(s.reached) < settledFrontier
	return still && (even || explored) || even && explored
}

func recentMean(values []float64) (mean float64) {
	for _, value := range values[len(values)-settledWindow:] {
		mean += value / settledWindow
	}
	return mean
}
