package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"benchpub/internal/sheet"
	"benchpub/schemas"
)

// errAmbiguous stops an import: guessing would be wrong by a factor of 1,000.
var errAmbiguous = errors.New("its comma may mark decimals or thousands: write numbers as 1234.5")

// groupMarks may stand between groups of three digits.
const groupMarks = ".,'’ \u00a0\u202f"

// splitFigure parts a cell such as "1,234.5 ms" into its digits and its unit. Digits is empty for text.
func splitFigure(cell string) (digits, unit string) {
	cell = strings.TrimLeft(strings.Replace(cell, "−", "-", 1), "'")
	cell = withoutMargin(cell)
	end := strings.IndexFunc(cell, func(r rune) bool { return !strings.ContainsRune("0123456789+-"+groupMarks, r) })
	if end < 0 {
		end = len(cell)
	} else if exponent := strings.TrimLeft(cell[end+1:], "+-"); (cell[end] == 'e' || cell[end] == 'E') && startsWithDigit(exponent) {
		end = len(cell) - len(strings.TrimLeft(exponent, "0123456789"))
	}
	digits, unit = strings.TrimSpace(cell[:end]), strings.TrimSpace(cell[end:])
	if !startsWithDigit(strings.TrimLeft(digits, "+-.,")) || unit != "" && !isUnit(unit) {
		return "", ""
	}
	return digits, unit
}

// withoutMargin turns "12.3 ± 0.4 ms" and "12.3 ms ± 3%" into "12.3 ms".
func withoutMargin(cell string) string {
	value, margin, found := strings.Cut(cell, "±")
	value = strings.TrimSpace(value)
	if found && strings.TrimRight(value, "0123456789") != value {
		return value + strings.TrimSuffix(strings.TrimLeft(margin, "0123456789., "), "%")
	}
	return value
}

func startsWithDigit(text string) bool { return text != "" && unicode.IsDigit(rune(text[0])) }

func isFigure(cell string) bool {
	if cell == "" || cell[0] >= 'A' && cell[0] <= 'z' {
		return false
	}
	digits, _ := splitFigure(cell)
	_, err := parseDigits(digits, '.')
	_, errWithComma := parseDigits(digits, ',')
	return err == nil || errWithComma == nil
}

func isResult(cell string) bool {
	status, _ := readStatus(cell)
	return status != "" || isFigure(cell)
}

// decimalMark finds the mark under which alone some cell is a number, if the cells agree on one.
func decimalMark(rows [][]string, holdsFigures func(column int) bool) byte {
	var point, comma bool
	for _, row := range rows {
		for column, cell := range row {
			if digits, _ := splitFigure(cell); strings.ContainsAny(digits, ".,") && holdsFigures(column) {
				_, errWithPoint := parseDigits(digits, '.')
				_, errWithComma := parseDigits(digits, ',')
				point = point || errWithPoint == nil && errWithComma != nil
				comma = comma || errWithComma == nil && errWithPoint != nil
			}
		}
	}
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// parseDigits reads a number under a decimal mark. Any other mark must separate groups of three.
func parseDigits(digits string, decimal byte) (float64, error) {
	if x, err := strconv.ParseFloat(digits, 64); err == nil && decimal == '.' {
		return x, nil
	}
	whole, fraction, hasFraction := strings.Cut(digits, string(decimal))
	groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(groupMarks, r) })
	for i, group := range groups {
		first := strings.TrimLeft(groups[0], "+-")
		if i > 0 && (len(group) != 3 || len(first) > 3 || strings.HasPrefix(first, "0")) {
			return 0, strconv.ErrSyntax
		}
	}
	if len(groups) == 0 || !strings.HasPrefix(whole, groups[0]) {
		return 0, strconv.ErrSyntax
	}
	whole = strings.Join(groups, "")
	if hasFraction {
		whole += "." + fraction
	}
	return strconv.ParseFloat(whole, 64)
}

// Figures reads the numbers of one table.
type Figures struct {
	// decimal is the decimal mark that the table has shown, or zero.
	decimal byte
}

// Learn takes the decimal mark from these cells, if they show one and none is known.
func (f *Figures) Learn(cells ...string) {
	if f.decimal == 0 {
		f.decimal = decimalMark([][]string{cells}, func(int) bool { return true })
	}
}

// Figure reads a cell as a number, with the unit that follows it if any. NaN and infinity are missing.
func (f *Figures) Figure(cell string) (value float64, unit string, err error) {
	digits, unit, spaced := strings.Cut(cell, " ")
	if f.decimal != ',' && startsWithDigit(digits) && (!spaced || unit != "" && unit[0] > '9' && isUnit(unit)) {
		if x, err := strconv.ParseFloat(digits, 64); err == nil {
			return x, unit, nil
		}
	}
	if isOneOf(strings.TrimLeft(cell, "+-"), sheet.Missing+" nan nan(ind) inf infinity") {
		return schemas.Missing(), "", nil
	}
	digits, unit = splitFigure(cell)
	withPoint, errWithPoint := parseDigits(digits, '.')
	withComma, errWithComma := parseDigits(digits, ',')
	switch {
	case errWithPoint != nil && errWithComma != nil:
		return 0, "", fmt.Errorf("%.40q is not a number", cell)
	case errWithPoint != nil, errWithComma == nil && f.decimal == ',':
		return withComma, unit, nil
	case errWithComma == nil && f.decimal == 0 && strings.Contains(digits, ","):
		return 0, "", fmt.Errorf("%.40q: %w", cell, errAmbiguous)
	}
	return withPoint, unit, nil
}

// plainNumber undoes a spreadsheet's or a data frame's spelling of a parameter: 1000.0, 1E+03, 1,000 or 0,25.
// Commas also part lists, such as 128,128, so only a round number loses them.
func (f *Figures) plainNumber(cell string) string {
	if !startsWithDigit(cell) || !strings.ContainsAny(cell, groupMarks+"+-") {
		return cell
	}
	if whole, found := strings.CutSuffix(cell, ".0"); found && strings.Trim(whole, "0123456789") == "" {
		return whole
	}
	value, err := parseDigits(cell, cmp.Or(f.decimal, '.'))
	plain := strconv.FormatFloat(value, 'f', -1, 64)
	fraction, _ := math.Frexp(value)
	isRound := value >= 1000 && (math.Mod(value, 1000) == 0 || fraction == 0.5)
	if err == nil && (isRound || strings.ContainsAny(cell, "eE") || strings.Replace(cell, ",", ".", 1) == plain) {
		return plain
	}
	return cell
}
