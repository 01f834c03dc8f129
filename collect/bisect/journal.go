package bisect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/atomicfile"
	"benchpub/schemas"
)

// answer is what a question gave.
type answer struct {
	Question     string         `json:"question"`
	Cells        []schemas.Cell `json:"cells"`
	Unmeasurable bool           `json:"unmeasurable"`
}

// Journaled keeps each answer in a file, and first gives those that it holds. The search depends on nothing
// but its answers, so after an interruption it asks the same questions, and goes on where they end.
func Journaled(path string, measure Measure, log io.Writer) Measure {
	var answers []answer
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &answers) != nil {
		answers = nil
	}
	if len(answers) > 0 {
		fmt.Fprintf(log, "going on with an interrupted search, after %d measurements\n", len(answers))
	}
	asked := 0
	return func(ctx context.Context, question Question) ([]schemas.Cell, error) {
		text := fmt.Sprint(question)
		if asked == len(answers) || answers[asked].Question != text {
			cells, err := measure(ctx, question)
			if err != nil && !errors.Is(err, ErrUnmeasurable) || ctx.Err() != nil {
				return nil, errors.Join(ctx.Err(), err)
			}
			answers = append(answers[:asked], answer{text, cells, err != nil})
			asked++
			data, saveErr := json.Marshal(answers, jsontext.AllowInvalidUTF8(true))
			if saveErr == nil {
				saveErr = atomicfile.Write(path, data)
			}
			if saveErr != nil {
				return nil, saveErr
			}
			return cells, err
		}
		known := answers[asked]
		asked++
		if known.Unmeasurable {
			return nil, ErrUnmeasurable
		}
		return known.Cells, nil
	}
}
