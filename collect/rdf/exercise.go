package rdf

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/shop"
	"benchpub/collect/rdf/sparql"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// A checker judges one target's answer, and returns its digest.
type checker func(t *target, got answer.Answer) (digest string, err error)

// An exercise is a query or an update on one dataset, with the means to check it.
type exercise struct {
	name  string
	query sparql.Query
	// ask gives the query for one call of a round, and the check of its answer.
	ask func(call int) (sparql.Query, checker)
	// effect is the query whose answer stands for an update's.
	effect sparql.Query
	// undo brings the data back after an update. An update without it is only run cold.
	undo func(ctx context.Context, s *session) error
	// poll is set where no right answer is known.
	poll *poll
}

func (e *exercise) repeatable() bool { return e.query.Form != sparql.Update || e.undo != nil }

func builtInExercises(graph *shop.Graph) []*exercise {
	var exercises []*exercise
	for _, question := range shop.Questions() {
		right := sync.OnceValue(func() checker { return against(question.Name, graph.Answer(question)) })
		e := &exercise{name: question.Name, query: question.Query, effect: shop.ListPrices(), undo: restorePrices}
		e.ask = func(call int) (sparql.Query, checker) {
			if question.Name != shop.Lookup {
				return question.Query, right()
			}
			query, reference := graph.Lookup(question.Query, call)
			return query, against(question.Name, reference)
		}
		exercises = append(exercises, e)
	}
	return exercises
}

func against(name string, reference *answer.Reference) checker {
	digest := reference.Digest()
	return func(t *target, got answer.Answer) (string, error) {
		if err := reference.Check(got); err != nil {
			return "", measure.WrongAnswer("%w", err)
		}
		var differences []string
		for _, d := range reference.TypeDifferences(got) {
			differences = append(differences, fmt.Sprintf("?%s is xsd:%s rather than xsd:%s", d.Column, d.Got, d.Reference))
		}
		if differences != nil {
			t.Report(schemas.Finding{Code: datatypeDiffers, Case: name, Message: valuesAgree(differences)})
		}
		return digest, nil
	}
}

const datatypeDiffers = "datatype_differs"

func valuesAgree(differences []string) string {
	return "The values agree, but " + strings.Join(differences, ", and ") + "."
}

func restorePrices(ctx context.Context, s *session) error {
	_, err := s.update(ctx, shop.RemovePrices())
	if err == nil {
		_, err = s.read(ctx, s.data.pricesPath(), sparql.NTriples)
	}
	var prices answer.Answer
	if err == nil {
		_, prices, err = s.query(ctx, shop.ListPrices())
	}
	if err == nil {
		if err = s.data.graph.Prices().Check(prices); err != nil {
			err = measure.WrongAnswer("%w", err)
		}
	}
	if err != nil {
		return fmt.Errorf("putting the prices back: %w", err)
	}
	return nil
}

// An ownQuery comes from one of the user's files.
type ownQuery struct {
	name  string
	query sparql.Query
	order answer.Order
}

func (q ownQuery) exercise(data *dataset) *exercise {
	p := &poll{ownQuery: q, data: data}
	return &exercise{
		name: q.name, query: q.query, poll: p,
		ask:    func(int) (sparql.Query, checker) { return q.query, p.check },
		effect: sparql.Query{Form: sparql.Construct, Text: "CONSTRUCT { ?s ?p ?o } WHERE { ?s ?p ?o }"},
	}
}

func readQueries(paths []string) (queries []ownQuery, err error) {
	taken := map[string]string{}
	for _, format := range allFormats() {
		taken[readCase(format)], taken[writeCase(format)] = "a built-in case", "a built-in case"
	}
	for _, given := range paths {
		files, err := queryFiles(given)
		if err != nil {
			return nil, err
		}
		for _, path := range files {
			q := ownQuery{name: caseName(path)}
			if other := taken[q.name]; other != "" {
				return nil, fmt.Errorf("%s would have the same name as %s, %s: rename it", path, other, q.name)
			}
			text, err := textfile.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if q.query, q.order, err = sparql.Parse(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			queries, taken[q.name] = append(queries, q), path
		}
	}
	return queries, nil
}

func queryFiles(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && slices.Contains([]string{".rq", ".ru", ".sparql"}, strings.ToLower(filepath.Ext(name))) {
			files = append(files, filepath.Join(path, name))
		}
	}
	if err == nil && files == nil {
		err = fmt.Errorf("%s holds no .rq, .ru or .sparql file", path)
	}
	return files, err
}

// caseName puts a file's name in lower snake case.
func caseName(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	words := strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return "query"
	}
	return strings.Join(words, "_")
}
