package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/site/prose"
)

const defaultContent = "content"

// contentFolder holds the user's pages. A folder that the user did not name may have nothing to do with benchpub, so
// only what git knows of it is used.
type contentFolder struct {
	dir string
	// allowed lists the files that may be used, or is nil if all may.
	allowed map[string]bool
}

// openContent finds what may be used of the folder. A site for one's own screen may also have files that are not committed yet.
func openContent(options Options, isRelease bool) contentFolder {
	if named := options.Config.Site.Content; named != "" {
		return contentFolder{dir: named}
	}
	folder := contentFolder{dir: defaultContent}
	if _, err := os.Stat(folder.dir); err != nil {
		return folder
	}
	args := []string{"ls-files", "-z", "--cached"}
	if !options.Publishing && !isRelease {
		args = append(args, "--others", "--exclude-standard")
	}
	listed, err := checkout.Git{Dir: folder.dir}.Run(context.Background(), args...)
	if err != nil && !options.Publishing {
		return folder // not in a checkout
	}
	folder.allowed = map[string]bool{}
	for name := range strings.SplitSeq(listed, "\x00") {
		folder.allowed[name] = true
	}
	return folder
}

func (c contentFolder) allows(name string) bool { return c.allowed == nil || c.allowed[name] }

// pages reads the pages that may be used, and says if there are others.
func (c contentFolder) pages() (pages []*prose.Page, warnings []string, err error) {
	var leftOut []string
	pages, err = prose.ReadPages(c.dir, func(name string) bool {
		if !c.allows(name) {
			leftOut = append(leftOut, filepath.Join(c.dir, name))
		}
		return c.allows(name)
	})
	if len(leftOut) > 0 {
		warnings = []string{fmt.Sprintf("pages that git does not track, such as %s, are left out: %s", leftOut[0], contentRemedy)}
	}
	return pages, warnings, err
}

const contentRemedy = "add them to git, or name their folder as [site] content in benchpub.toml"

// errUntracked is the error for a linked file that may not be used.
var errUntracked = errors.New("files that git does not track are not published: " + contentRemedy)

func (c contentFolder) readFile(name string) ([]byte, error) {
	// The root keeps a link from publishing a file outside the folder.
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	data, err := fs.ReadFile(root.FS(), name)
	if err == nil && !c.allows(name) {
		return nil, errUntracked
	}
	return data, err
}
