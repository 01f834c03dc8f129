package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"benchpub/internal/store"
	"benchpub/transform/merge"
	"benchpub/transform/profile"
)

func mergeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "merge RUN...",
		Short: "Join the shards from collect --shard into one run",
		Long: `Join the shards from collect --shard into one run, which keeps each one's environment,
and print its folder. With a shard missing the run is stored, can never pass, and the exit code is 2.`,
		Example: `  benchpub compare "$(benchpub merge shards/*/)"`,
		Args:    argumentCount(1, -1),
		RunE: func(_ *cobra.Command, inputs []string) (err error) {
			parts := make([]*store.Run, len(inputs))
			for i, input := range inputs {
				if parts[i], err = a.readInput(input); err != nil {
					return err
				}
			}
			run, err := merge.Shards(parts)
			if err != nil {
				return err
			}
			if _, err := store.Save(a.results, run); err != nil {
				return err
			}
			for _, part := range parts {
				if err := profile.Copy(part.Dir, run.Dir); err != nil {
					return err
				}
			}
			fmt.Fprintln(a.stdout, run.Dir)
			if missing := run.Manifest.MissingShards(); missing != nil {
				return fmt.Errorf("of %d shards, %v are missing: measure them and merge again", run.Manifest.ShardCount, missing)
			}
			return nil
		},
	}
}
