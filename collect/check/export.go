package check

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"benchpub/internal/checkout"
)

// export writes a commit's files into dir. It goes through an index of its own, so the repository is only read: a
// worktree would be registered there, and an archive would leave out whatever is marked export-ignore.
func export(ctx context.Context, repository, commit, dir string) error {
	index := dir + ".benchpub-index"
	defer os.RemoveAll(index)
	git := checkout.Git{Dir: repository, Env: []string{
		"GIT_INDEX_FILE=" + index,
		"GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS")+
			" 'core.splitIndex=false' 'core.sparseCheckout=false' 'core.fsmonitor=false' 'submodule.recurse=false' 'checkout.workers=0'"),
	}}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if _, err := git.Run(ctx, "read-tree", commit); err != nil {
		return err
	}
	if _, err := git.Run(ctx, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return err
	}
	entries, err := git.Run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		rest, isSubmodule := strings.CutPrefix(entry, "160000 ")
		pinned, path, _ := strings.Cut(rest, " 0\t")
		if _, err := os.Stat(filepath.Join(repository, path, ".git")); !isSubmodule || err != nil {
			continue
		}
		if err := export(ctx, filepath.Join(repository, path), pinned, filepath.Join(dir, path)); err != nil {
			return fmt.Errorf("submodule %s: %w", path, err)
		}
	}
	return nil
}

// addRepository makes the side a repository of its own that borrows the checkout's objects, for builds that ask git
// for their version or their root.
func (s *Side) addRepository(ctx context.Context) error {
	source := checkout.Git{Dir: s.workspace.top}
	head, headErr := source.Commit(ctx, cmp.Or(s.Commit, "HEAD"))
	common, commonErr := source.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	tags, tagsErr := source.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)%0a", "refs/tags")
	if err := cmp.Or(headErr, commonErr, tagsErr); err != nil {
		return err
	}
	folder := filepath.Join(s.Root, ".git")
	config := "[core]\nrepositoryformatversion = 0\n"
	if len(head) > 40 {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	files := map[string]string{
		"HEAD": head + "\n", "config": config, "refs/tags/.keep": "", "objects/info/alternates": common + "/objects\n",
	}
	if tags != "" {
		files["packed-refs"] = strings.ReplaceAll(tags, "\n\n", "\n") + "\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(common, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	for name, text := range files {
		file := filepath.Join(folder, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	_, err := s.capture(ctx, s.Root, []string{"git", "read-tree", "HEAD"})
	return err
}
