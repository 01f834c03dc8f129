package check

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	prose = regexp.MustCompile(`^([^/]+\.(md|rst)|(LICEN[CS]E|COPYING|NOTICE|AUTHORS)(-[A-Z0-9]+)?(\.txt)?|` +
		`docs?/.*\.(md|rst|png|svg)|\.github/.*)$`)
	sourceFile = regexp.MustCompile(`\.(go|py|rs|[cm]?[jt]sx?|java|kt|scala|c|cc|cpp|cxx|h|hpp)$`)
)

// findChanges notes the files that differ and may bear on a result.
func (c *comparison) findChanges() {
	changed := Changed(c.base, c.head)
	data := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return matches(c.harness.Source.Compiled, file) })
	c.namedInCode = c.head.namedInCode(data)
	c.changed = slices.DeleteFunc(changed, func(file string) bool {
		// A command of the user's own may read anything.
		return len(c.options.Command) == 0 && prose.MatchString(file) && !c.namedInCode[file]
	})
}

// isIdentical reports whether both sides built the same program, and no file that it may read as it runs has changed.
func (c *comparison) isIdentical(name string) bool {
	base, head := c.base.program(name), c.head.program(name)
	if base == nil || head == nil || head.digest == "" || base.digest != head.digest {
		return false
	}
	folder, _ := relative(c.head.Root, head.dir)
	return !slices.ContainsFunc(c.changed, func(file string) bool {
		isNear := folder == "." || strings.HasPrefix(file, folder+"/") || dataFolder.MatchString(file)
		isData := !matches(c.harness.Source.Compiled, file) && !strings.HasPrefix(path.Base(file), ".")
		return isNear && isData || c.namedInCode[file]
	})
}

// namedInCode finds which of some files the side's code may read or embed: a string names the file, its folder or its
// extension. A wrong guess only costs a measurement.
func (s *Side) namedInCode(files []string) map[string]bool {
	named := map[string]bool{}
	if len(files) == 0 {
		return named
	}
	parts := s.quotedPathParts()
	for _, file := range files {
		top, _, _ := strings.Cut(file, "/")
		extension := path.Ext(file)
		hasExtension := extension != "" && (parts[extension] || parts["*"+extension])
		named[file] = parts[path.Base(file)] || parts[path.Base(path.Dir(file))] || parts[top] || hasExtension
	}
	return named
}

// quotedPathParts returns the words, between slashes and quotes, of each line of code that has a string or embeds a file.
func (s *Side) quotedPathParts() map[string]bool {
	parts := map[string]bool{}
	isSeparator := func(r rune) bool { return strings.ContainsRune("\"'`/\\ \r\n", r) }
	for _, file := range s.files() {
		if !sourceFile.MatchString(file) || elsewhere.MatchString(file) {
			continue
		}
		code, _ := os.ReadFile(filepath.Join(s.Root, file))
		for line := range bytes.Lines(code) {
			start := bytes.IndexAny(line, "\"'`")
			if bytes.HasPrefix(line, []byte("//go:embed")) {
				start = 0
			}
			if start < 0 || bytes.Contains(line, []byte("://")) {
				continue
			}
			for part := range bytes.FieldsFuncSeq(line[start:], isSeparator) {
				parts[string(part)] = true
			}
		}
	}
	delete(parts, ".") // the folder of every file at the top
	return parts
}
