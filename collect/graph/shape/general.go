package shape

import "strings"

// General returns the reads that suit any graph. They start from the nodes of one label, whose id is the property key.
func General(label, key string, hasEdges bool) Catalog {
	fill := strings.NewReplacer("{label}", Quote(label), "{key}", Quote(key))
	shapes := readBuiltIn("general", Read)
	if !hasEdges {
		shapes = shapes[:2]
	}
	for _, s := range shapes {
		s.Query = fill.Replace(s.Query)
		for name := range s.Draws {
			s.Draws[name] = drawNode + ":" + label
		}
	}
	return shapes
}

// Quote spells a label, a type or a property's name in Cypher. The name must hold no backquote or backslash.
func Quote(name string) string { return "`" + name + "`" }
