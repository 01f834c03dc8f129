package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// LedgerFile lists the files that benchpub wrote in a folder. It is published
// with them, so that a build in a fresh checkout knows them too.
const LedgerFile = "benchpub-files.txt"

const ledgerHeading = "# The files that benchpub wrote here, by unit: name, key, path:size..., memo. Do not edit.\n"

// entry is one unit of the ledger.
type entry struct {
	key   string
	files []file
	memo  []byte
}

type file struct {
	path string
	size int64
}

type ledger map[string]*entry

// readLedger returns an empty ledger where there is no file.
func readLedger(path string) (ledger, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	units, number := ledger{}, 0
	for line := range bytes.Lines(data) {
		number++
		if line[0] == '#' {
			continue
		}
		name, unit := parseEntry(bytes.TrimRight(line, "\r\n"))
		if unit == nil {
			return nil, fmt.Errorf("%s:%d: the list of built files is damaged: restore it, or delete the site's files and build again", path, number)
		}
		units[name] = unit
	}
	return units, nil
}

func parseEntry(line []byte) (string, *entry) {
	fields := bytes.SplitN(line, []byte("\t"), 4)
	if len(fields) != 4 {
		return "", nil
	}
	unit := &entry{key: string(fields[1]), memo: fields[3]}
	for field := range strings.FieldsSeq(string(fields[2])) {
		path, sizeText, _ := strings.Cut(field, ":")
		size, err := strconv.ParseInt(sizeText, 10, 64)
		if err != nil || !validPath(path) {
			return "", nil
		}
		unit.files = append(unit.files, file{path, size})
	}
	return string(fields[0]), unit
}

// validPath keeps a ledger, which may come from a shared branch, from naming
// anything hidden or outside its folder.
func validPath(path string) bool {
	return fs.ValidPath(path) && filepath.IsLocal(path) && !strings.ContainsAny(path, ":\\ \t\r\n") &&
		path[0] != '.' && !strings.Contains(path, "/.")
}

func (l ledger) encode() []byte {
	size := len(ledgerHeading)
	for name, unit := range l {
		size += len(name) + len(unit.key) + len(unit.memo) + 64*len(unit.files) + 4
	}
	out := append(make([]byte, 0, size), ledgerHeading...)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		unit := l[name]
		out = append(append(append(append(out, name...), '\t'), unit.key...), '\t')
		for i, f := range unit.files {
			if i > 0 {
				out = append(out, ' ')
			}
			out = strconv.AppendInt(append(append(out, f.path...), ':'), f.size, 10)
		}
		out = append(append(append(out, '\t'), unit.memo...), '\n')
	}
	return out
}

func (l ledger) paths() map[string]bool {
	paths := make(map[string]bool, 4*len(l))
	for _, unit := range l {
		for _, f := range unit.files {
			paths[f.path] = true
		}
	}
	return paths
}
