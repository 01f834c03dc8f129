package main

import (
	"github.com/spf13/cobra"

	"benchpub/schemas"
)

// acceptances is the value of --accept.
type acceptances struct{ list *[]schemas.Acceptance }

func (acceptances) String() string { return "" }
func (acceptances) Type() string   { return "string" }

func (a acceptances) Set(text string) error {
	*a.list = append(*a.list, schemas.ParseAcceptance(text, "declared as intended"))
	return nil
}

func acceptFlag(cmd *cobra.Command, list *[]schemas.Acceptance) {
	cmd.Flags().Var(acceptances{list}, "accept", "accept the regressions of these benchmarks, as `PATTERN` or 'PATTERN -- REASON'; repeatable")
	// In a file it would hold for every later change.
	commandLineOnly(cmd, "accept")
}
