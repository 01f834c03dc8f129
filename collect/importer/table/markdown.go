package table

import (
	"cmp"
	"html"
	"io"
	"strings"

	"benchpub/internal/textfile"
)

// SplitMarkdown parts a line at its bars, and gives each cell as it would be shown.
// A bar at either end of the line leaves an empty cell there.
func SplitMarkdown(line string) []string {
	cells := make([]string, 0, strings.Count(line, "|")+1)
	start := 0
	for i := 0; i < len(line); i++ {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			cells, start = append(cells, plain(line[start:i])), i+1
		}
	}
	return append(cells, plain(line[start:]))
}

// plain takes emphasis, code marks and escapes off a cell. Underscores mark only figures, since __init__ is a name.
func plain(cell string) string {
	cell = strings.TrimSpace(cell)
	for last := len(cell) - 1; last > 1 && cell[0] == cell[last]; last -= 2 {
		if !strings.Contains("*`\"", cell[:1]) && (cell[0] != '_' || !isFigure(strings.Trim(cell, "_"))) {
			break
		}
		cell = cell[1:last]
	}
	if strings.ContainsAny(cell, `\&`) {
		cell = html.UnescapeString(strings.ReplaceAll(cell, `\|`, "|"))
	}
	return cell
}

// markdownReader reads rows as csv.Reader does, for which a bar cannot be escaped.
type markdownReader struct{ lines *textfile.Lines }

func (m markdownReader) Read() ([]string, error) {
	if !m.lines.Scan() {
		return nil, cmp.Or(m.lines.Err(), io.EOF)
	}
	return SplitMarkdown(m.lines.Text()), nil
}

func (m markdownReader) FieldPos(int) (line, column int) { return m.lines.Number, 1 }
