package main

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/kballard/go-shellquote"

	"benchpub/site/text"
)

// adviseOnNoChange is for a first check, which is often made on the main branch.
func (a *app) adviseOnNoChange(ctx context.Context) {
	out := tabwriter.NewWriter(a.stderr, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\nThere is no change to judge yet. Edit some code and run this again, or add one of these:")
	if _, err := workingCopy.Commit(ctx, "HEAD~1"); err == nil {
		fmt.Fprintln(out, "  --base HEAD~1\tto judge the last commit")
	}
	if tag, err := workingCopy.Run(ctx, "describe", "--tags", "--abbrev=0", "HEAD~1"); err == nil {
		fmt.Fprintf(out, "  --base %s\tto judge everything since that tag\n", text.Printable(shellquote.Join(tag)))
	}
	fmt.Fprintln(out, "  --measure-identical\tto see how small a slowdown this machine can find")
	_ = out.Flush()
}
