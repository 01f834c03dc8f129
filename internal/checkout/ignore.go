package checkout

import (
	"context"
	"os"
	"path/filepath"
)

// Tracks reports whether git tracks a file in a folder.
func (g Git) Tracks(ctx context.Context, folder string) bool {
	files, _ := g.Run(ctx, "ls-files", "--", folder)
	return files != ""
}

// Ignore hides a folder of our own from git, without touching any file of the user's.
func Ignore(folder string) error {
	return os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("# Written by benchpub. To commit this folder, use git add --force.\n*\n"), 0o644)
}
