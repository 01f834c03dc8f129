package checkout

import (
	"context"
	"maps"
	"regexp"
	"strings"
)

var moduleLine = regexp.MustCompile(`(?m)^([-+]?)module\s+"?([^\s"]+)`)

// RenamedModules maps each former path of the checkout's Go modules to the present one.
// It leaves out a path that is still in use, as that of a module or the start of another's.
func (g Git) RenamedModules(ctx context.Context) map[string]string {
	const files = ":(top,glob)**/go.mod"
	changes, _ := g.Run(ctx, "log", "--first-parent", "--format=", "--patch", "--unified=0", "--no-color", "--no-ext-diff",
		"--diff-filter=M", "-G^module", "HEAD", "--", files)
	renames := map[string]string{}
	for change := range strings.SplitSeq(changes, "diff --git ") {
		lines := moduleLine.FindAllStringSubmatch(change, -1)
		if len(lines) != 2 || lines[0][1] != "-" || lines[1][1] != "+" {
			continue
		}
		before, after := lines[0][2], lines[1][2]
		// The newest change comes first.
		if present, renamedAgain := renames[after]; renamedAgain {
			after = present
		}
		if _, seen := renames[before]; !seen {
			renames[before] = after
		}
	}
	within := func(path, module string) bool { return strings.HasPrefix(path+"/", module+"/") }
	present, _ := g.Run(ctx, "grep", "-h", "--no-color", "--no-line-number", "^module", "--", files)
	for _, line := range moduleLine.FindAllStringSubmatch(present, -1) {
		maps.DeleteFunc(renames, func(before, after string) bool {
			return before == after || line[2] == before || within(line[2], before) && !within(line[2], after)
		})
	}
	return renames
}
