package main

import (
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"benchpub/collect/measure"
	"benchpub/collect/memory"
	"benchpub/collect/memory/corpus"
	"benchpub/internal/store"
)

func collectMemoryCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memory [--target [LABEL=]SPEC]...",
		Short: "Agent memory: recall, pathfinding and throughput",
		Long: `Measure an agent's memory: recall of paraphrased questions, pathfinding and throughput.

Targets (the default is embedded):
  embedded[:NAME=VALUE,...]   benchpub's own reference palace, in this process. Its settings are
                              search (indexed, brute_force), threshold, weights, build_width,
                              search_width, max_iterations, embedder and model
  mempalace[@VERSION]         MemPalace, installed and started over MCP
  graphpalace                 GraphPalace from the PATH, over MCP
  FILE.toml                   any MCP memory server, described by a preset file
  PRESET:COMMAND              one of those three, started by your command; {scratch} is an empty folder

--set gives an embedded palace one of those settings, and a server an environment variable.
An embeddings endpoint's key is read from BENCHPUB_EMBEDDING_API_KEY.`,
		Example: `  benchpub collect memory --profile dev --target embedded --seed 7
  benchpub collect memory --target scan=embedded:search=brute_force --target hnsw=embedded
  benchpub collect memory --profile dev --target embedded --target mempalace \
      --embedder http://127.0.0.1:11434/v1 --embedding-model all-minilm
  benchpub collect memory --corpus notes.jsonl --questions questions.jsonl
  benchpub collect memory --longmemeval longmemeval_s_cleaned.json`,
	}
	var options memory.Options
	flags := cmd.Flags()
	addProfileFlag(cmd, &options.Profile, memory.Profiles().Names)
	printProfile := addPrintProfileFlag(cmd)
	flags.StringVar(&options.Corpus, "corpus", "", "your own documents, as a JSONL `file` with id and text")
	flags.StringVar(&options.Questions, "questions", "", "a JSONL `file` with question and evidence (default: such lines in the corpus)")
	flags.StringVar(&options.Scale, "scale", "",
		"the palace's `size`: tiny (100 drawers), small, medium or large (100,000) (default: the profile's)")
	flags.StringVar(&options.Structure, "structure", "",
		"a palace of `WxRxCxD`: wings, rooms in a wing, closets in a room, drawers in a closet")
	flags.StringVar(&options.LongMemEval, "longmemeval", "", "score this LongMemEval `file` instead of a generated palace")
	flags.StringSliceVar(&options.Parts, "parts", nil, "measure only these `parts`: recall, pathfinding, throughput")
	flags.Var((*boundedCount)(&options.Queries), "queries", "score at most `N` questions (default 500, or all of a file)")
	flags.Var((*boundedCount)(&options.Pairs), "pairs", "find paths between `N` pairs of drawers (default 200)")
	flags.Var((*boundedCount)(&options.SwarmCycles), "swarm-cycles", "warm the palace for at most `N` cycles (default 100)")
	flags.Var((*boundedCount)(&options.Samples), "samples", "time at least `N` calls in each round (default: the profile's)")
	flags.Var((*boundedCount)(&options.Warmup), "warmup", "make `N` calls before each round (default: the profile's)")
	flags.StringVar(&options.Embedder, "embedder", "lexical", "lexical, or the `URL` of an OpenAI-compatible embeddings endpoint")
	flags.StringVar(&options.Model, "embedding-model", "", "the endpoint's `model`")
	flags.DurationVar(&options.Timeout, "timeout", 0, "give up on a server's or an endpoint's call after this `long` (default 1m)")
	flags.BoolVar(&options.NoGoals, "no-goals", false, "record no absolute targets, so that only changes are judged")
	addFleetFlags(cmd, &options.Fleet)
	onlyOnce(cmd, "corpus", "questions", "longmemeval")
	completeFlag(cmd, "scale", corpus.ScaleNames)
	completeFlag(cmd, "parts", memory.Parts)
	plan := func(ctx context.Context, request measure.Request, args []string) (*measure.Plan, error) {
		if *printProfile {
			return nil, memory.Profiles().Print(a.stdout, options.Profile)
		}
		return memorySuite(&options).plan(ctx, request, args)
	}
	suiteCommand(a, cmd, suite{plan: plan, after: func(run *store.Run) error {
		memory.WriteIndexCost(a.stderr, run.Manifest.Labels(), run.Records)
		return nil
	}})
	return groupSuiteFlags(cmd,
		flagGroup{"Main flags", "target corpus questions profile parts embedder embedding-model rounds"},
		flagGroup{"Other data", "scale structure longmemeval"},
		flagGroup{"Questions and calls", "queries pairs swarm-cycles samples warmup timeout no-goals"},
	)
}

func memorySuite(options *memory.Options) suite {
	return suite{plan: func(_ context.Context, request measure.Request, _ []string) (_ *measure.Plan, err error) {
		if len(request.Targets) == 0 {
			if request.Targets, err = measure.ParseTargets([]string{"embedded"}); err != nil {
				return nil, err
			}
		}
		options.APIKey = os.Getenv("BENCHPUB_EMBEDDING_API_KEY")
		return memory.Plan(request, *options)
	}}
}

// boundedCount is a flag whose zero value is left to mean the profile's.
type boundedCount int

func (c *boundedCount) String() string { return strconv.Itoa(int(*c)) }
func (*boundedCount) Type() string     { return "N" }

func (c *boundedCount) Set(text string) error {
	count, err := strconv.Atoi(text)
	*c = boundedCount(count)
	if err != nil || count < 1 || count > memory.MostCount {
		return errors.New("give a whole number from 1 to 100000")
	}
	return nil
}
