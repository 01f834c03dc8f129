package recording

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/stacks"
)

// ClassExtension ends the file of a JVM frame, since a recording names the class and not its source.
const ClassExtension = ".class"

var (
	jfrFrame = regexp.MustCompile(`^\s+([^\s(=]+)\.([^\s.(]+)\(.*\)(?:\s+line:\s+(\d+))?`)
	// A lambda's class is named after its address, which differs in every process.
	hiddenClass = regexp.MustCompile(`\$\$Lambda|LambdaForm\$`)
)

// readJFR reads the execution samples that jfr print lists.
func readJFR(text string, source Source) (*Raw, error) {
	raw := &Raw{period: 1 / source.Hertz, seconds: source.Seconds}
	for _, event := range strings.Split(text, "stackTrace = [")[1:] {
		var frames []stacks.Frame
		for line := range strings.Lines(event) {
			if strings.TrimSpace(line) == "]" {
				break
			}
			match := jfrFrame.FindStringSubmatch(line)
			if match == nil || hiddenClass.MatchString(match[1]) {
				continue
			}
			outer, _, _ := strings.Cut(match[1], "$")
			number, _ := strconv.Atoi(match[3])
			file := strings.ReplaceAll(outer, ".", "/") + ClassExtension
			frames = append(frames, stacks.Frame{Function: match[1] + "." + match[2], File: file, Line: number})
		}
		slices.Reverse(frames)
		raw.Samples = append(raw.Samples, stacks.Sample{Frames: frames, Value: 1})
	}
	return raw, nil
}
