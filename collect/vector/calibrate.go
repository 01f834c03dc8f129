package vector

import (
	"context"
	"fmt"

	"benchpub/collect/measure"
	"benchpub/collect/vector/driver"
	"benchpub/schemas"
)

// calibrationSpan is the queries on which widths are chosen. They also warm an engine's caches.
func (s *session) calibrationSpan() span {
	const most = 1000
	return span{0, min(s.data.Queries, most, 5*s.Profile.Queries)}
}

// atRecall returns the search of least width that reaches a recall on the index as it was built, and the recall that
// it has. That is less only if the widest search falls short. One width is not the same work in two engines, so this
// is the setting at which they are compared.
func (s *session) atRecall(ctx context.Context, wanted float64) (_ driver.Search, reached float64, _ error) {
	found, err := s.once(ctx, fmt.Sprint("calibration ", wanted), func() (figures, error) { return s.calibrate(ctx, wanted) })
	return s.search(int(found[chosenWidth.Name])), found[recall.Name], err
}

// atTargetRecall is atRecall for the concurrency, filtered and churn phases.
func (s *session) atTargetRecall(ctx context.Context) (driver.Search, error) {
	const tolerated = 0.01
	target := s.Profile.TargetRecall
	search, reached, err := s.atRecall(ctx, target)
	switch {
	case err != nil:
	case reached < target:
		err = measure.Invalid("recall is %.3f at the widest search, short of the target_recall of %g", reached, target)
		message := fmt.Sprintf("At %s, %v. Raise ops_m or lower target_recall in the profile.", s.name, err)
		s.target.Report(schemas.Finding{Code: "recall_not_reached", Message: message, Severe: true})
	case reached > target+tolerated && search.Width == search.K:
		message := fmt.Sprintf("At %s, even the narrowest search has a recall of %.3f, so this target does more than the %g "+
			"asked of all. Raise target_recall in the profile, or use more rows.", s.name, reached, target)
		s.target.Report(schemas.Finding{Code: "recall_above_target", Message: message})
	}
	return search, err
}

// calibrate doubles the width until it is enough, then bisects to within a thirtieth.
func (s *session) calibrate(ctx context.Context, wanted float64) (figures, error) {
	widest := min(s.db.Dialect().MaxWidth, 10_000)
	tooNarrow, width := s.Profile.K-1, s.Profile.K
	invalid := s.checkPlan(ctx, s.oneClient(s.search(width), s.calibrationSpan(), 1))
	if measure.HasStatus(invalid, schemas.StatusInvalid) { // Each step will find the scan for itself.
		return figures{chosenWidth.Name: float64(width), recall.Name: wanted}, nil
	}
	reached, err := s.recallAt(ctx, width)
	for err == nil && reached < wanted && width < widest {
		tooNarrow, width = width, min(2*width, widest)
		reached, err = s.recallAt(ctx, width)
	}
	for err == nil && reached >= wanted && width-tooNarrow > max(1, width/30) {
		middle := (tooNarrow + width) / 2
		var there float64
		there, err = s.recallAt(ctx, middle)
		if there >= wanted {
			width, reached = middle, there
		} else {
			tooNarrow = middle
		}
	}
	return figures{chosenWidth.Name: float64(width), recall.Name: reached}, err
}

func (s *session) recallAt(ctx context.Context, width int) (float64, error) {
	if known, tried := s.recalls[width]; tried {
		return known, nil
	}
	result, err := s.play(ctx, s.oneClient(s.search(width), s.calibrationSpan(), 1))
	if err == nil {
		s.recalls[width] = result.recall
	}
	return result.recall, err
}
