package sample

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

// StageCount is the number of functions that share the work of checksum in a project from Staged.
const StageCount = 10

// stageCode holds, for each project, what defines checksum; a stage, given its number and its steps; and a checksum
// that makes some calls. Only GCC is kept from inlining the stages, since its debug information then gives about half of
// their time to the caller.
var stageCode = map[string]struct{ old, stage, call, checksum string }{
	"go": {
		`(?s)//go:noinline\nfunc Checksum.*?\n}\n`,
		"func stage%d(sum uint64) uint64 {\n\tfor range %d {\n\t\tsum = sum*6364136223846793005 ^ sum>>29\n\t}\n\treturn sum\n}\n\n",
		"\tsum = stage%d(sum)\n", "//go:noinline\nfunc Checksum(sum uint64) uint64 {\n%s\treturn sum\n}\n",
	},
	"pytest": {
		`(?s)def checksum.*?return total\n`,
		"def stage%d(total):\n    for _ in range(%d // 20):\n        total = (total * 31 + 7) %% 65521\n    return total\n\n\n",
		"    total = stage%d(total)\n", "def checksum(total):\n%s    return total\n",
	},
	"vitest": {
		`(?s)export function checksum.*?\n}\n`,
		"function stage%d(sum) {\n  for (let i = 0; i < %d; i++) sum = Math.imul(sum, 1664525) ^ (sum >>> 13);\n  return sum;\n}\n\n",
		"  sum = stage%d(sum);\n", "export function checksum(sum) {\n%s  return sum;\n}\n",
	},
	"criterion": {
		`(?s)#\[inline\(never\)\]\npub fn checksum.*?\n}\n`,
		"fn stage%d(mut sum: u64) -> u64 {\n    for _ in 0..%d {\n        sum = sum.wrapping_mul(6364136223846793005) ^ sum >> 29;\n" +
			"    }\n    sum\n}\n\n",
		"    sum = stage%d(sum);\n", "pub fn checksum(mut sum: u64) -> u64 {\n%s    sum\n}\n",
	},
	"jmh": {
		`(?s)    public static long checksum.*?\n    }\n`,
		"    static long stage%d(long sum) {\n        for (int i = 0; i < %d; i++) sum = sum * 6364136223846793005L ^ sum >>> 29;\n" +
			"        return sum;\n    }\n\n",
		"        sum = stage%d(sum);\n", "    public static long checksum(long sum) {\n%s        return sum;\n    }\n",
	},
	"google-benchmark": {
		`(?s)unsigned long checksum\(.*?\n}\n`,
		"[[gnu::noinline]] static unsigned long stage%d(unsigned long sum) {\n" +
			"  for (int i = 0; i < %d; i++) sum = sum * 6364136223846793005u ^ sum >> 29;\n  return sum;\n}\n\n",
		"  sum = stage%d(sum);\n", "unsigned long checksum(unsigned long sum) {\n%s  return sum;\n}\n",
	},
}

func stageSteps(stage int) int { return 2000 + stage }

// Staged returns a project whose checksum calls the functions stage0 to stage9, which take equal times.
func Staged(t testing.TB, name string) *Project {
	t.Helper()
	p, code := New(t, name), stageCode[name]
	var stages, calls strings.Builder
	for stage := range StageCount {
		fmt.Fprintf(&stages, code.stage, stage, stageSteps(stage))
		fmt.Fprintf(&calls, code.call, stage)
	}
	text, old := p.library(), regexp.MustCompile(code.old)
	if !old.MatchString(text) {
		t.Fatalf("%s does not define checksum as expected", p.Library)
	}
	testkit.WriteFile(t, p.Dir, p.Library, old.ReplaceAllLiteralString(text, stages.String()+fmt.Sprintf(code.checksum, calls.String())))
	return p
}

func (p *Project) library() string {
	text, err := os.ReadFile(filepath.Join(p.Dir, p.Library))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

// SlowStage gives checksum so many percent more work, all in one stage. It returns that function's name and line.
func (p *Project) SlowStage(stage, percent int) (function string, line int) {
	before := stageSteps(stage)
	p.Replace(p.Library, strconv.Itoa(before), strconv.Itoa(before+before*StageCount*percent/100))
	function = "stage" + strconv.Itoa(stage)
	above, _, _ := strings.Cut(p.library(), function)
	return function, strings.Count(above, "\n") + 1
}
