package markdown

import (
	"strings"
	"testing"

	"benchpub/schemas"
)

func TestOnlyTheSettingsThatDifferAreShown(t *testing.T) {
	var out strings.Builder
	writeSettings(&out, []schemas.Target{
		{Label: "a", Settings: map[string]string{"cache": "1G", "precision": "half", "only": "x|y"}},
		{Label: "b", Settings: map[string]string{"cache": "1G", "precision": "single"}},
	})
	if text := out.String(); !strings.Contains(text, "| precision | half | single |") || !strings.Contains(text, "x&#124;y") || strings.Contains(text, "cache") {
		t.Error(text)
	}
	out.Reset()
	if writeSettings(&out, []schemas.Target{{Label: "a", Settings: map[string]string{"cache": "1G"}}}); out.Len() > 0 {
		t.Error(out.String())
	}
}
