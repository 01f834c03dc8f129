package rust

import (
	"bytes"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Divan prints a tree of benchmarks, with the columns fastest, slowest, median, mean, samples and iters.
const (
	divanBar     = "│"
	divanColumns = 6
	divanBranch  = "├─ "
	divanLast    = "╰─ "
)

func isDivanHeader(line []byte) bool {
	return bytes.HasSuffix(line, []byte(" iters")) && bytes.Contains(line, []byte(" slowest ")) && bytes.Contains(line, []byte(" fastest "))
}

// divanNode is a group that is still open. Depth is known from these alone, since logs lose their indentation.
type divanNode struct {
	path   string
	isLast bool
}

// readDivan reads a line if it belongs to divan's tree.
func (l *log) readDivan(line draft.Line, text string) bool {
	if isDivanHeader(line.Text) {
		if !strings.Contains(text, divanBar) {
			l.run.Manifest.Truncated = true // it lacks benchmarks, and so must not pass
			l.run.Faultf(line.Number, "the lines of divan's tree are garbled: %s", draft.EncodingRemedy)
			return true
		}
		root, _, _ := strings.Cut(text, " ")
		l.tree, l.leaf, l.panic = append(l.tree[:0], divanNode{root, true}), nil, ""
		return true
	}
	if len(l.tree) == 0 {
		if strings.Count(text, divanBar) >= divanColumns-1 && strings.Contains(text, "╰─") {
			l.run.Faultf(line.Number, "cannot read this tree of divan's without its header and every row above")
		}
		return false
	}
	row := strings.TrimLeft(text, divanBar+" ")
	row, isLast := strings.CutPrefix(row, divanLast)
	row, isBranch := strings.CutPrefix(row, divanBranch)
	cells := strings.Split(row, divanBar)
	if !isLast && !isBranch {
		// A benchmark that prints parts its name from its figures.
		if l.leaf != nil && len(cells) == divanColumns {
			l.addDivan(line, *l.leaf, cells[2])
		}
		return len(cells) == divanColumns
	}
	// Two spaces or more part the name from its first figure, and may also be within it.
	name := strings.TrimSpace(cells[0])
	if len(cells) < divanColumns {
		name, _, _ = strings.Cut(name, "  ")
	} else if strings.TrimSpace(cells[2]) != "" || strings.HasSuffix(name, " (ignored)") {
		name = strings.TrimSpace(name[:max(strings.LastIndex(name, "  "), 0)])
	}
	node := divanNode{l.tree[len(l.tree)-1].path + "::" + name, isLast}
	switch {
	case len(cells) < divanColumns:
		l.started, l.leaf = node.path, &node
	case strings.Contains(cells[0], " (ignored)"):
		l.caseOf(node.path).Fail(timeMetric(), schemas.StatusSkipped, "ignored")
		l.closeDivan(node)
	case strings.TrimSpace(cells[2]) == "":
		l.tree = append(l.tree, node)
	default:
		l.addDivan(line, node, cells[2])
	}
	return true
}

func (l *log) addDivan(line draft.Line, node divanNode, median string) {
	digits, unit, _ := strings.Cut(strings.TrimSpace(median), " ")
	value, ok := draft.ParseGrouped(digits)
	if unit == "m" {
		unit = "min"
	}
	if stored, factor := normalize(unit); ok && stored == units.Seconds {
		l.caseOf(node.path).Add(timeMetric(), nil, draft.Scale(value, factor))
	} else {
		l.unreadable(line, node.path)
	}
	l.closeDivan(node)
}

// closeDivan ends a benchmark, and with it each group of which it was the last.
func (l *log) closeDivan(node divanNode) {
	l.started, l.leaf = "", nil
	for node.isLast && len(l.tree) > 0 {
		node, l.tree = l.tree[len(l.tree)-1], l.tree[:len(l.tree)-1]
	}
}
