package recording

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"benchpub/internal/stacks"
)

// A place is an address as perf names it. The numbers that it prints mean different things from version to version.
type place struct {
	binary, symbol string
	offset         uint64
}

// name falls back on the binary's, where that has been stripped of its symbols.
func (p place) name() string {
	if p.symbol != "[unknown]" {
		return nativeName(p.symbol)
	}
	stem, _, _ := strings.Cut(filepath.Base(p.binary), ".")
	return "(in " + stem + ")"
}

var (
	perfTime  = regexp.MustCompile(`^\s*(\d+\.\d+):\s*$`)
	perfFrame = regexp.MustCompile(`^\s+[0-9a-f]+ (\S+?)(?:\+0x([0-9a-f]+))? \((.*)\)\s*$`)
)

// readPerf reads perf script -F time,ip,sym,symoff,dso, with names that are still mangled.
func readPerf(text string, source Source) (*Raw, error) {
	raw := &Raw{period: 1 / source.Hertz, times: []float64{}}
	var samples [][]place
	places := map[string]map[place][]stacks.Frame{}
	for line := range strings.Lines(text) {
		if match := perfTime.FindStringSubmatch(line); match != nil {
			moment, _ := strconv.ParseFloat(match[1], 64)
			samples, raw.times = append(samples, nil), append(raw.times, moment)
			continue
		}
		match := perfFrame.FindStringSubmatch(line)
		if match == nil || samples == nil || match[3] == "[unknown]" {
			continue
		}
		offset, _ := strconv.ParseUint(match[2], 16, 64)
		p := place{match[3], match[1], offset}
		samples[len(samples)-1] = append(samples[len(samples)-1], p)
		if places[p.binary] == nil {
			places[p.binary] = map[place][]stacks.Frame{}
		}
		if places[p.binary][p] == nil {
			places[p.binary][p] = []stacks.Frame{{Function: p.name(), File: p.binary}}
		}
	}
	for binary, frames := range places {
		if strings.HasPrefix(binary, source.Home+string(filepath.Separator)) {
			addLines(binary, frames, source)
		}
	}
	for _, sample := range samples {
		var frames []stacks.Frame
		for _, p := range slices.Backward(sample) {
			frames = append(frames, places[p.binary][p]...)
		}
		raw.Samples = append(raw.Samples, stacks.Sample{Frames: frames, Value: 1})
	}
	return raw, nil
}

// addLines replaces each frame with those that the binary's debug information gives, which has inlined functions too.
// Without that information, or addr2line, the symbols' names remain.
func addLines(binary string, frames map[place][]stacks.Frame, source Source) {
	starts := symbolStarts(binary)
	var places []place
	for p := range frames {
		if starts[p.symbol] != 0 {
			places = append(places, p)
		}
	}
	const mostArguments = 20_000
	for chunk := range slices.Chunk(places, mostArguments) {
		argv := []string{"addr2line", "--addresses", "--functions", "--inlines", "--exe", binary}
		for _, p := range chunk {
			argv = append(argv, "0x"+strconv.FormatUint(starts[p.symbol]+p.offset, 16))
		}
		text, err := source.Run(argv...)
		answers := strings.Split("\n"+text, "\n0x")[1:]
		if err != nil || len(answers) != len(chunk) {
			return
		}
		for i, answer := range answers {
			if inlined := inlinedFrames(answer); inlined != nil {
				frames[chunk[i]] = inlined
			}
		}
	}
}

var fileAndLine = regexp.MustCompile(`^(.*):(\d+)`)

// inlinedFrames reads addr2line's answer for one address: the address, then a name and a place for each function.
func inlinedFrames(answer string) (frames []stacks.Frame) {
	lines := strings.Split(answer, "\n")[1:]
	for i := 0; i+1 < len(lines); i += 2 {
		if lines[i] == "??" {
			return nil
		}
		frame := stacks.Frame{Function: nativeName(lines[i])}
		if match := fileAndLine.FindStringSubmatch(lines[i+1]); match != nil {
			frame.File = filepath.Clean(match[1])
			frame.Line, _ = strconv.Atoi(match[2])
		}
		frames = append(frames, frame)
	}
	slices.Reverse(frames)
	return frames
}

// symbolStarts gives zero for a name that several functions have.
func symbolStarts(binary string) map[string]uint64 {
	file, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer file.Close()
	symbols, _ := file.Symbols()
	starts := make(map[string]uint64, len(symbols))
	for _, symbol := range symbols {
		if _, repeated := starts[symbol.Name]; repeated {
			symbol.Value = 0
		}
		starts[symbol.Name] = symbol.Value
	}
	return starts
}

// nativeName demangles a symbol. It drops what differs from build to build, such as the suffix of a compiler's clone.
func nativeName(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "@")
	symbol, _, _ = strings.Cut(symbol, ".llvm.")
	name, err := demangle.ToString(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams, demangle.NoClones)
	if err != nil {
		name, _, _ = strings.Cut(symbol, ".")
	}
	return strings.ReplaceAll(name, "::<>", "")
}
