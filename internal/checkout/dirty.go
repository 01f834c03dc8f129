package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/phrase"
)

// sourceExtensions are those of files that a compiler or interpreter may pick up.
var sourceExtensions = strings.Fields(`.go .rs .py .pyx .c .h .cc .cpp .cxx .hh .hpp .cu .s .m .mm .java .kt .scala .clj .cs .fs
	.js .mjs .cjs .jsx .ts .mts .tsx .swift .zig .rb .php .lua .jl .r .hs .ml .ex .exs .erl .dart .nim .f90`)

func isSource(name string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(path.Ext(name)))
}

// dirtyFiles says where the code differs from HEAD's, and is empty if it does not.
//
// Tracked files are named. An untracked one counts if it is source in one of the project's languages; its name is
// private. In a CI job only tracked source counts, since its steps touch lock files and generate code at every commit.
func dirtyFiles(ctx context.Context, git Git, inCI bool, ignored []string) string {
	status, err := git.Run(ctx, "status", "--porcelain", "-z", "--untracked-files=normal", "--no-renames", "--ignore-submodules=untracked")
	if err != nil {
		return "git status failed"
	}
	if status == "" {
		return ""
	}
	top, _ := git.Top(ctx)
	var changed, untracked []string
	for line := range strings.SplitSeq(strings.TrimSuffix(status, "\x00"), "\x00") {
		name := line[len("XY "):]
		full := filepath.Join(top, name)
		switch {
		case slices.ContainsFunc(ignored, func(folder string) bool { return within(git.Dir, folder, full+string(filepath.Separator)) }):
		case strings.HasPrefix(line, "??"):
			if !inCI {
				untracked = append(untracked, extensionsAt(full)...)
			}
		case !inCI || isSource(name):
			changed = append(changed, name)
		}
	}
	const named = 3
	if len(changed) > 0 {
		return phrase.Some(changed, named) + " changed"
	}
	slices.Sort(untracked)
	for _, extension := range slices.Compact(untracked) {
		if tracked, _ := git.Run(ctx, "ls-files", "--", ":/*"+extension); tracked != "" {
			return "a " + extension + " file is untracked, as git status shows"
		}
	}
	return ""
}

// extensionsAt lists the source extensions of a file, or of the files directly in a folder.
// Deeper down lie build trees and environments. Another repository has none, nor has a built site.
func extensionsAt(name string) (extensions []string) {
	names := []string{name}
	entries, _ := os.ReadDir(name)
	for _, entry := range entries {
		if entry.Name() == ".git" || entry.Name() == "index.html" {
			return nil
		}
		names = append(names, entry.Name())
	}
	for _, name := range names {
		// That is how github-action-benchmark names its results.
		if isSource(name) && filepath.Base(name) != "data.js" {
			extensions = append(extensions, path.Ext(name))
		}
	}
	return extensions
}
