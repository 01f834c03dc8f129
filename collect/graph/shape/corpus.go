package shape

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/stats"
	"benchpub/internal/suggest"
)

// MaxCorpus bounds the number of parameter sets of one shape.
const MaxCorpus = 1_000_000

// Population is what parameters are drawn from.
type Population struct {
	// IDs are those of the users, or of a sample of them, in order.
	IDs []int64
	// Users is the number of all users.
	Users int64
	// Nodes replaces IDs for the user's own graph.
	Nodes []Nodes
}

// Nodes are the ids of a label's nodes, or of a sample of them.
type Nodes struct {
	Label string
	IDs   []any
}

// deckFor returns the ids of a label's nodes, or for no label the first's.
func (p Population) deckFor(label string) (*deck, error) {
	if len(p.Nodes) == 0 {
		switch {
		case label != "" && label != userLabel:
			return nil, fmt.Errorf("draws %s nodes, which only --nodes-file has: on another graph, use params_query", label)
		case len(p.IDs) == 0:
			return nil, errNoUsers
		}
		return &deck{size: len(p.IDs), id: func(i int) any { return p.IDs[i] }}, nil
	}
	var labels []string
	for _, nodes := range p.Nodes {
		if label == "" || label == nodes.Label {
			return &deck{size: len(nodes.IDs), id: func(i int) any { return nodes.IDs[i] }}, nil
		}
		labels = append(labels, nodes.Label)
	}
	return nil, fmt.Errorf("draws nodes of an %w", suggest.Unknown("label", label, labels))
}

const userLabel = "User"

var errNoUsers = errors.New("needs User nodes with a whole number as their id, and the graph has none")

// The named draws. A draw can also be a range such as "1..20", a list of values to pick from, or one number or boolean.
const (
	// drawUser is the id of a user. Those of one command differ, and the first repeats only when all have had their turn.
	drawUser = "user"
	// drawNode is the same for the first label of any graph, or as node:LABEL for another.
	drawNode = "node"
	// drawNewUser is an id above every user's.
	drawNewUser = "new_user"
	// drawInternalID is the engine's own id of a user.
	drawInternalID = "internal_id"
)

// A Drawer makes a shape's parameter sets. They depend on the seed, the shape's name and the population alone.
type Drawer struct {
	shape  *Shape
	names  []string
	people Population
	random *rand.Rand
	// decks has the deck of each parameter that is a node's id. Those of one label share it.
	decks map[string]*deck
	rows  deck
}

// NewDrawer refuses a population that lacks what the shape draws.
func (s *Shape) NewDrawer(seed uint64, people Population) (*Drawer, error) {
	name := fnv.New64a()
	_, _ = name.Write([]byte(s.Name))
	d := &Drawer{
		shape: s, names: slices.Sorted(maps.Keys(s.Draws)), people: people, random: rand.New(rand.NewPCG(seed, name.Sum64())),
		decks: map[string]*deck{}, rows: deck{size: len(s.rows)},
	}
	byLabel := map[string]*deck{}
	for _, name := range d.names {
		draw := s.Draws[name]
		if draw == drawNewUser && len(people.Nodes) > 0 {
			return nil, fmt.Errorf("%s draws %s, which your own graph does not allow: give a range or a params_file", s.Name, draw)
		}
		if draw == drawNewUser && len(people.IDs) == 0 || draw == drawInternalID && people.Users == 0 {
			return nil, fmt.Errorf("%s %w", s.Name, errNoUsers)
		}
		label, isNode := labelOf(draw)
		if !isNode {
			continue
		}
		nodes, err := people.deckFor(label)
		if err != nil {
			return nil, fmt.Errorf("%s %w", s.Name, err)
		}
		byLabel[label] = cmp.Or(byLabel[label], nodes)
		d.decks[name] = byLabel[label]
	}
	return d, nil
}

// labelOf reports whether a draw is of a node's id, and of which label's.
func labelOf(draw any) (label string, isNode bool) {
	if draw == drawUser {
		return userLabel, true
	}
	text, _ := draw.(string)
	kind, label, _ := strings.Cut(text, ":")
	return label, kind == drawNode
}

// Commands draws the shape's corpus: size parameter sets unless it sets its
// own number, or fewer where more could only repeat.
func (s *Shape) Commands(seed uint64, people Population, size int) ([]Params, error) {
	drawer, err := s.NewDrawer(seed, people)
	if err != nil {
		return nil, err
	}
	size = cmp.Or(s.Corpus, size)
	switch {
	case len(s.Draws) == 0 && s.HasRows():
		size = min(size, len(s.rows))
	case len(s.Draws) == 0 && s.Kind != Write:
		size = 1
	case len(s.Draws) == 1 && len(drawer.decks) == 1 && !s.HasRows():
		size = min(size, drawer.decks[drawer.names[0]].size)
	}
	commands := make([]Params, size)
	for i := range commands {
		commands[i] = drawer.Next()
	}
	return commands, nil
}

// Next draws one parameter set.
func (d *Drawer) Next() Params {
	params := make(Params, len(d.names))
	if d.rows.size > 0 {
		maps.Copy(params, d.shape.rows[d.rows.deal(d.random)])
	}
	taken := map[*deck][]int{}
	for _, name := range d.names {
		switch draw, nodes := d.shape.Draws[name], d.decks[name]; {
		case nodes != nil:
			position := nodes.dealBeside(d.random, taken[nodes])
			taken[nodes] = append(taken[nodes], position)
			params[name] = nodes.id(position)
		case draw == drawNewUser:
			params[name] = d.people.IDs[len(d.people.IDs)-1] + 1 + d.random.Int64N(math.MaxInt32)
		case draw == drawInternalID:
			params[name] = d.random.Int64N(d.people.Users)
		default:
			params[name] = d.literal(draw)
		}
	}
	return params
}

// A deck deals the positions below size without replacement. It shuffles lazily, so that a few draws from millions cost little.
type deck struct {
	size  int
	id    func(position int) any
	dealt int
	moved map[int]int
}

func (d *deck) deal(random *rand.Rand) int {
	if d.moved == nil || d.dealt == d.size {
		d.dealt, d.moved = 0, map[int]int{}
	}
	at := func(i int) int {
		if position, moved := d.moved[i]; moved {
			return position
		}
		return i
	}
	pick := d.dealt + random.IntN(d.size-d.dealt)
	position := at(pick)
	d.moved[pick] = at(d.dealt)
	d.dealt++
	return position
}

// dealBeside deals a command's first position, and picks its others freely from those that it has not taken.
func (d *deck) dealBeside(random *rand.Rand, taken []int) int {
	if len(taken) == 0 {
		return d.deal(random)
	}
	for {
		if position := random.IntN(d.size); !slices.Contains(taken, position) || len(taken) >= d.size {
			return position
		}
	}
}

func (d *Drawer) literal(draw any) any {
	switch draw := draw.(type) {
	case []any:
		return draw[d.random.IntN(len(draw))]
	case string:
		low, high, _ := parseRange(draw)
		return low + d.random.Int64N(high-low+1)
	default:
		return draw
	}
}

func parseRange(text string) (low, high int64, ok bool) {
	from, to, _ := strings.Cut(text, "..")
	low, lowErr := strconv.ParseInt(strings.TrimSpace(from), 10, 62)
	high, highErr := strconv.ParseInt(strings.TrimSpace(to), 10, 62)
	return low, high, lowErr == nil && highErr == nil && low <= high
}

func checkDraw(draw any) error {
	switch draw := draw.(type) {
	case string:
		_, _, isRange := parseRange(draw)
		if _, isNode := labelOf(draw); isRange || isNode {
			return nil
		}
		if err := suggest.Check("draw", draw, []string{drawUser, drawNode, drawNewUser, drawInternalID}); err != nil {
			return fmt.Errorf(`%w; or give a range such as "1..20", or a list of values such as ["a", "b"]`, err)
		}
		return nil
	case []any:
		if len(draw) == 0 {
			return errors.New("the list of values is empty")
		}
		for _, value := range draw {
			if err := checkValue(value); err != nil {
				return err
			}
		}
		return nil
	default:
		return checkValue(draw)
	}
}

func checkValue(value any) error {
	switch v := value.(type) {
	case int64, bool:
		return nil
	case float64:
		if stats.IsFinite(v) {
			return nil
		}
	case string:
		if !strings.Contains(v, "\x00") {
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a finite number, a boolean, or text without NUL", fmt.Sprint(value))
}

func checkParamName(name string) error {
	if !IsName(strings.ToLower(name)) {
		return fmt.Errorf("the parameter name %.40q is not a letter followed by letters, digits and underscores", name)
	}
	return nil
}
