package memory

import (
	"slices"
	"strconv"

	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/schemas"
)

// planOwnCorpus measures recall and search on the user's documents, which have no layout to find paths in, and no
// spare questions to warm a palace with.
func planOwnCorpus(plan *measure.Plan, subjects map[*measure.Target]subject, options *Options, seed uint64) (err error) {
	files := []string{options.Corpus}
	if options.Questions != "" && options.Questions != options.Corpus {
		files = append(files, options.Questions)
	}
	w := &workload{Options: options}
	if w.corpus, w.scored, err = corpus.ReadFiles(files...); err != nil {
		return err
	}
	w.corpus.Seed, w.scored = seed, w.scored[:min(len(w.scored), options.Queries)]
	var steps []step
	if slices.Contains(options.Parts, "recall") {
		steps = append(steps, w.recallStep(unboosted), w.baselineStep())
	}
	if slices.Contains(options.Parts, "throughput") {
		steps = append(steps, w.searchSteps()...)
	}
	plan.Manifest.Dataset = schemas.Dataset{Name: w.corpus.Shape.Name, Hash: w.corpus.Hash(), Facts: map[string]string{
		"documents": strconv.Itoa(len(w.corpus.Drawers)), "scored questions": strconv.Itoa(len(w.scored)),
	}}
	plan.Manifest.Notes = []string{"memory/asymmetries"}
	plan.Manifest.Views = palaceViews("Recall", embedders(plan.Targets))
	w.addStage(plan, subjects, steps)
	for i := range plan.Manifest.Cases {
		plan.Manifest.Cases[i].Query = "" // Runs get published, and the user's questions may be private.
	}
	return nil
}
