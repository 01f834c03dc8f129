package rank

import (
	"fmt"
	"strconv"

	"benchpub/internal/budget"
	"benchpub/internal/phrase"
)

// Headline says who leads, and by how much, in one sentence.
func (b *Board) Headline() string {
	var leaders []string
	for _, entry := range b.Entries {
		if entry.Rank == 1 {
			leaders = append(leaders, entry.Target)
		}
	}
	// Rivals are tied only where a difference of the default budget is ruled out.
	const tie = 1 + budget.DefaultPct/100
	switch tied := len(leaders) == 2 && b.LeadLow > 1/tie && b.LeadHigh < tie; {
	case tied && len(b.Entries) == 2:
		return fmt.Sprintf("%s are tied%s", list(leaders), b.interval())
	case tied:
		return fmt.Sprintf("%s are tied for the lead%s", list(leaders), b.interval())
	case len(leaders) == 2:
		return fmt.Sprintf("The lead is undecided between %s%s", list(leaders), b.interval())
	case len(leaders) > 2:
		return "The lead is undecided between " + list(leaders)
	}
	first, second := b.Entries[0], b.Entries[1]
	lead := Times(b.Lead) + " better than " + second.Target + b.interval()
	if b.Speed {
		lead = Times(b.Lead) + " faster than " + second.Target + b.interval()
	}
	switch more := first.Completed > second.Completed; {
	case b.Lead == 0 && more:
		return fmt.Sprintf("%s leads by completing %d of %d cells, against %d for %s",
			first.Target, first.Completed, b.Cells, second.Completed, second.Target)
	case b.Lead == 0:
		return fmt.Sprintf("%s ranks above %s, but is not clearly ahead where both have figures", first.Target, second.Target)
	case len(b.Entries) > 2:
		return fmt.Sprintf("%s leads %d targets, %s", first.Target, len(b.Entries), lead)
	case more:
		return fmt.Sprintf("%s is %s, and completes more cells", first.Target, lead)
	}
	return first.Target + " is " + lead
}

// interval spells the bounds on the lead, or is empty for figures that repeat exactly.
func (b *Board) interval() string {
	if b.LeadLow == b.LeadHigh {
		return ""
	}
	return " (" + Times(b.LeadLow) + " to " + Times(b.LeadHigh) + ")"
}

// Times spells a ratio to three digits: "1.25×", "140×".
func Times(ratio float64) string {
	decimals := 0
	switch {
	case ratio < 9.995:
		decimals = 2
	case ratio < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(ratio, 'f', decimals, 64) + "×"
}

func list(names []string) string {
	const most = 4
	if len(names) > most {
		return strconv.Itoa(len(names)) + " targets"
	}
	return phrase.List(names)
}
