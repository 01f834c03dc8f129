package answer

import (
	"slices"
)

// A TypeDifference is a column whose numbers are the same in two answers, but not their XML Schema types.
type TypeDifference struct{ Column, Got, Reference string }

// TypeDifferences lists the columns in which got's numbers have a type that the reference's never have.
func (r *Reference) TypeDifferences(got Answer) []TypeDifference {
	var differences []TypeDifference
	for i, name := range r.Columns {
		want := r.numberTypes(i)
		for _, found := range got.numberTypes(slices.Index(got.Columns, name)) {
			if len(want) > 0 && !slices.Contains(want, found) {
				differences = append(differences, TypeDifference{name, found, want[0]})
			}
		}
	}
	return differences
}

func (a Answer) numberTypes(column int) []string {
	var types []string
	for _, row := range a.Rows {
		if column >= 0 && row[column].isNumber() && !slices.Contains(types, row[column].numberType) {
			types = append(types, row[column].numberType)
		}
	}
	return types
}
