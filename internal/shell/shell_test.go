//go:build unix

package shell

import (
	"os/exec"
	"testing"
)

func TestQuotedTextReachesTheProgramAsItIs(t *testing.T) {
	for _, text := range []string{"", "two words", "it's", `$HOME "*" \ ; |`, "a\nb"} {
		argv := Command("printf %s " + Quote(text))
		got, err := exec.Command(argv[0], argv[1:]...).Output()
		if err != nil || string(got) != text {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}
