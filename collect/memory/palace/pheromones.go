package palace

type nodeScents struct {
	Exploitation float64 `json:"exploitation,omitzero"`
	Exploration  float64 `json:"exploration,omitzero"`
}

type edgeScents struct {
	Success   float64 `json:"success,omitzero"`
	Traversal float64 `json:"traversal,omitzero"`
	Recency   float64 `json:"recency,omitzero"`
}

// What one deposit adds, and the share that one decay takes away.
const (
	exploitationDeposit, exploitationLoss = 0.2, 0.02
	explorationDeposit, explorationLoss   = 0.3, 0.05
	successReward, successLoss            = 1.0, 0.01
	traversalDeposit, traversalLoss       = 0.1, 0.03
	recencyLoss                           = 0.10

	faintest = 1e-9
)

// strength mixes an edge's pheromones into a number from 0 to 1.
func (s edgeScents) strength() float64 {
	return 0.5*min(s.Success, 1) + 0.3*min(s.Recency, 1) + 0.2*min(s.Traversal, 1)
}

// deposit rewards a successful path of at least one edge, its first edges the most.
func (p *Palace) deposit(path []int32) {
	p.ForgetRoutes()
	p.nodes[p.origin(path[0])].Exploitation += exploitationDeposit
	for i, id := range path {
		e := &p.edges[id]
		e.Success += successReward * (1 - float64(i)/float64(len(path)))
		e.Traversal += traversalDeposit
		e.Recency = 1
		p.nodes[e.to].Exploitation += exploitationDeposit
	}
}

// Reinforce rewards the way down from its wing to a drawer that proved useful.
func (p *Palace) Reinforce(drawerNumber int) {
	var path [drawer]int32
	id := p.drawers[drawerNumber]
	for i := len(path) - 1; i >= 0; i-- {
		path[i], id = p.nodes[id].edges[0]^1, p.nodes[id].parent // a node's first edge leads up to its parent
	}
	p.deposit(path[:])
}

// Decay fades every pheromone by one cycle.
func (p *Palace) Decay() {
	p.ForgetRoutes()
	for i := range p.nodes {
		s := &p.nodes[i].nodeScents
		*s = nodeScents{fade(s.Exploitation, exploitationLoss), fade(s.Exploration, explorationLoss)}
	}
	for i := range p.edges {
		s := &p.edges[i].edgeScents
		*s = edgeScents{fade(s.Success, successLoss), fade(s.Traversal, traversalLoss), fade(s.Recency, recencyLoss)}
	}
}

func fade(amount, loss float64) float64 {
	amount *= 1 - loss
	if amount < faintest {
		return 0
	}
	return amount
}

// Cool removes every pheromone.
func (p *Palace) Cool() {
	p.ForgetRoutes()
	for i := range p.nodes {
		p.nodes[i].nodeScents = nodeScents{}
	}
	for i := range p.edges {
		p.edges[i].edgeScents = edgeScents{}
	}
}
