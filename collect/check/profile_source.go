package check

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"benchpub/collect/check/recording"
	"benchpub/internal/scrub"
	"benchpub/internal/stacks"
)

// A sourceIndex finds a profile's functions in a side's files.
type sourceIndex struct {
	// base is nil for the base itself.
	side, base *Side
	// modules holds the folder of each Go module, by its path.
	modules map[string]string
	files   map[string]string
	texts   map[string]string
	frames  map[stacks.Frame]stacks.Frame
}

var goModule = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

func newSourceIndex(side, base *Side) *sourceIndex {
	x := &sourceIndex{side: side, base: base, modules: map[string]string{}, files: map[string]string{}, texts: map[string]string{}}
	x.frames = map[stacks.Frame]stacks.Frame{}
	for file := range side.digests {
		if path.Base(file) != "go.mod" {
			continue
		}
		if match := goModule.FindStringSubmatch(x.text(side, file)); match != nil {
			x.modules[match[1]] = path.Dir(file)
		}
	}
	return x
}

func (x *sourceIndex) text(s *Side, file string) string {
	full := filepath.Join(s.Root, file)
	if _, known := x.texts[full]; !known {
		text, _ := os.ReadFile(full)
		x.texts[full] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return x.texts[full]
}

// resolve replaces the frames that a profiler gave with those that may be stored.
func (x *sourceIndex) resolve(r *stacks.Recording) {
	for _, sample := range r.Samples {
		for i, frame := range sample.Frames {
			if _, known := x.frames[frame]; !known {
				x.frames[frame] = x.frame(frame)
			}
			sample.Frames[i] = x.frames[frame]
		}
	}
}

// A name is stored only if it reads as code, and a library's file only as a source file's or a binary's name.
var (
	codeName = regexp.MustCompile(`^[\pL\pN_$.:<>()\[\]{}*&,;#~!=+|^%' -]+$`)
	codeFile = regexp.MustCompile(`^[\w+-]{1,60}(\.\w{1,12}){1,5}$`)
)

// longestName is not part of codeName, where a counted repeat would take 12 MB to compile at every start.
const longestName = 300

func (x *sourceIndex) frame(given stacks.Frame) stacks.Frame {
	frame := stacks.Frame{Function: scrub.Name(given.Function)}
	if len(frame.Function) > longestName || !codeName.MatchString(frame.Function) {
		frame.Function = recording.Unnamed
	}
	file := x.ownFile(given.File)
	if file == "" {
		if name := path.Base(filepath.ToSlash(given.File)); codeFile.MatchString(name) && !strings.HasSuffix(name, recording.ClassExtension) {
			frame.File = scrub.Name(name)
		}
		return frame
	}
	line, code := functionAt(x.text(x.side, file), given.Line, given.Function)
	frame.File, frame.Line, frame.Own = scrub.Name(file), line, true
	if x.base != nil && x.base.digests[file] != x.side.digests[file] {
		frame.Changed = !strings.Contains(withoutLayout(x.text(x.base, file)), withoutLayout(code))
	}
	return frame
}

var commentLine = regexp.MustCompile(`(?m)^\s*(//|# ).*`)

func withoutLayout(code string) string {
	return strings.Join(strings.Fields(commentLine.ReplaceAllString(code, "")), " ")
}

// ownFile returns the path from the side's root of a file that a profiler named, or "" if it is not the project's.
func (x *sourceIndex) ownFile(name string) string {
	file, known := x.files[name]
	if known {
		return file
	}
	switch class, isClass := strings.CutSuffix(name, recording.ClassExtension); {
	case filepath.IsAbs(name):
		file, _ = relative(x.side.Root, name)
	case isClass:
		file = x.classFile(class)
	default:
		file = x.moduleFile(name)
	}
	if _, listed := x.side.digests[file]; !listed || isDependency(file) || strings.Contains("/"+file, "/vendor/") {
		file = ""
	}
	x.files[name] = file
	return file
}

// moduleFile undoes Go's -trimpath, which puts a module's path, and perhaps a version, in place of its folder.
func (x *sourceIndex) moduleFile(name string) string {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		module, _, _ := strings.Cut(dir, "@")
		if folder, own := x.modules[module]; own && !strings.Contains(dir[len(module):], "/") {
			return path.Join(folder, name[len(dir):])
		}
	}
	return ""
}

// classFile finds a JVM class's source by the convention that its package is its folder.
func (x *sourceIndex) classFile(class string) string {
	var found []string
	for file := range x.side.digests {
		stem := "/" + strings.TrimSuffix(file, path.Ext(file))
		isNamed := strings.HasSuffix(stem, "/"+class) || strings.HasSuffix(stem+"Kt", "/"+class)
		if isNamed && matches(x.side.workspace.harness.Detect.Files, file) {
			found = append(found, file)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return slices.Min(found)
}

var (
	identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
	// statement matches the keywords after which a name is a call, and no definition.
	statement = regexp.MustCompile(`^\s*(\}\s*)?(if|else|elif|for|while|switch|match|with|return)\b`)
	// outdented matches what stands at the margin within a function: a label, a directive, or Rust's where.
	outdented = regexp.MustCompile(`(?m)^[ \t]*(where\b|#\s*(if|el|endif|pragma)|\pL+:$)`)
)

// functionAt returns the first line and the code of the function around a line that a profiler saw it at. That is the
// outermost block around the line that begins with the function's name; or, for one without a name, the line's own.
func functionAt(text string, line int, function string) (first int, code string) {
	text = outdented.ReplaceAllString(text, " $0")
	var starts []int
	offset := 0
	for row := range strings.Lines(text) {
		starts, offset = append(starts, offset), offset+len(row)
	}
	if line < 1 || line > len(starts) {
		return 0, ""
	}
	at := starts[line-1]
	_, end := block(text, at, at)
	first, code = line, text[at:end]
	names := identifier.FindAllString(function, -1)
	// A closure is called something like Parse.func1, and lies within Parse.
	for _, name := range slices.Backward(names) {
		defines := regexp.MustCompile(`(^|[^\w.])` + regexp.QuoteMeta(name) + `\s*([(<\[]|[=:]\s*(async\b|function\b|\(|\w+\s*=>))`)
		for i, start := range starts[:line] {
			row, _, _ := strings.Cut(text[start:], "\n")
			if !strings.Contains(row, name) || !defines.MatchString(row) || statement.MatchString(row) {
				continue
			}
			if _, end := block(text, start, start); end > at {
				return i + 1, text[start:end]
			}
		}
	}
	return first, code
}
