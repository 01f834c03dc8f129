package own

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"benchpub/collect/graph/csvfile"
)

// sampledIDs is the most of a label's ids that parameters are drawn from.
const sampledIDs = 10_000

type nodeFile struct {
	table
	idAt int
	key  string
	// labels are those of its rows, by name.
	labels map[string]*Label
}

func (g *Graph) addNodes(ctx context.Context, source string) error {
	t, err := openTable(source, DefaultLabel, csvfile.Label)
	if err != nil {
		return err
	}
	f := &nodeFile{table: t, idAt: t.find(csvfile.ID, 0), labels: map[string]*Label{}}
	f.key = cmp.Or(f.Columns[f.idAt].Name, "id")
	if role := f.Columns[f.idAt].Role; role != "" && role != csvfile.ID {
		return fmt.Errorf("%s: the first column of nodes must be their id, not :%s", f.Path, role)
	}
	if err := errors.Join(f.takeProperties(f.idAt), checkName("property", f.key)); err != nil {
		return err
	}
	if slices.Contains(f.propertyNames(), f.key) {
		return fmt.Errorf("%s: the id and another column are both named %s: rename one", f.Path, f.key)
	}
	g.nodeFiles = append(g.nodeFiles, f)
	return f.Survey(ctx, func(row []string) error { return g.addNode(f, row) })
}

func (g *Graph) addNode(f *nodeFile, row []string) error {
	label, err := g.labelFor(f, f.nameOf(row))
	if err != nil {
		return err
	}
	id := row[f.idAt]
	if id == "" {
		return fmt.Errorf("the node has no %s, which is its id", f.key)
	}
	if slices.Contains(g.ids.labelsOf(id, g.Labels), label) {
		return fmt.Errorf("an earlier %s node also has the %s %.40q: ids must be unique, and stand in the first column",
			label.Name, f.key, id)
	}
	g.ids.add(id, slices.Index(g.Labels, label))
	label.textIDs = label.textIDs || !csvfile.IsInteger(id)
	label.sample.Add(id, strings.Clone(id)) // the cell shares its memory with the whole row
	label.Nodes++
	g.Nodes++
	f.tally(row)
	return nil
}

func (g *Graph) labelFor(f *nodeFile, name string) (*Label, error) {
	if label := f.labels[name]; label != nil {
		return label, nil
	}
	if err := checkName("label", name); err != nil {
		return nil, err
	}
	label := g.Label(name)
	switch {
	case strings.Contains(name, ";"):
		return nil, fmt.Errorf("%.40q is several labels: give each node one", name)
	case label == nil && len(g.Labels) == mostNames:
		return nil, fmt.Errorf("there are more labels than the limit of %d", mostNames)
	case label == nil:
		label = &Label{Name: name, Key: f.key, groups: []string{name}, properties: []string{f.key}}
		label.sample.Size = sampledIDs
		g.Labels = append(g.Labels, label)
	case label.Key != f.key:
		return nil, fmt.Errorf("the id of %s nodes is %s in an earlier file, and %s here: give each file its label, "+
			"as in --nodes-file Person=%s",
			name, label.Key, f.key, f.Path)
	}
	id := f.Columns[f.idAt]
	label.textIDs = label.textIDs || id.Kind == csvfile.Text && id.Declared
	label.groups = append(label.groups, id.Group)
	label.properties = append(label.properties, f.propertyNames()...)
	f.labels[name] = label
	return label, nil
}

func (f *nodeFile) idSummary() string {
	kind := csvfile.Integer
	for _, label := range f.labels {
		if label.textIDs {
			kind = csvfile.Text
		}
	}
	return fmt.Sprintf("%s (%s id)", f.key, kind)
}

// An idIndex knows which labels have a node with a given id. It keeps 64-bit hashes rather than the ids.
type idIndex struct {
	// first holds the position of a label, and others those of any further labels that have the same id.
	first  map[uint64]uint16
	others map[uint64][]uint16
}

func (x *idIndex) add(id string, label int) {
	if x.first == nil {
		x.first, x.others = map[uint64]uint16{}, map[uint64][]uint16{}
	}
	hash := xxhash.Sum64String(id)
	if _, taken := x.first[hash]; taken {
		x.others[hash] = append(x.others[hash], uint16(label))
	} else {
		x.first[hash] = uint16(label)
	}
}

// labelsOf returns a slice that the caller must not change.
func (x *idIndex) labelsOf(id string, all []*Label) []*Label {
	hash := xxhash.Sum64String(id)
	first, found := x.first[hash]
	if !found {
		return nil
	}
	labels := slices.Clip(all[first : first+1])
	for _, other := range x.others[hash] {
		labels = append(labels, all[other])
	}
	return labels
}
