package terms

import "testing"

func TestWordsAreFoundInEveryScript(t *testing.T) {
	for text, want := range map[string]int{"The cat, the CAT.": 2, "東京へGo行く": 6, "हिन्दी भाषा": 2, "": 0} {
		if got := len(Of(text)); got != want {
			t.Errorf("%q has %d terms, not %d", text, got, want)
		}
	}
}
