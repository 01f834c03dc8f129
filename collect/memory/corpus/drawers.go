package corpus

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	minWords, maxWords = 50, 200
	// A subject's drawers: a series on one topic, its sponsor, that sponsor's seat, and single readings.
	seriesLength      = 3
	singleReadings    = 5
	drawersPerSubject = seriesLength + 2 + singleReadings
)

// subject is an invented thing that several drawers speak of, so that its name alone does not find an answer.
type subject struct {
	name    string
	kind    wording
	sponsor string
}

func (s *subject) String() string { return s.name + " " + s.kind.stored() }

// writer writes drawers, and notes the questions that they answer.
type writer struct {
	*vocabulary
	rng   *rand.Rand
	names namer

	domain   *domain
	subjects []subject
	asides   []string

	drawers []Drawer
	needs   []need
}

func newWriter(rng *rand.Rand) *writer {
	return &writer{vocabulary: loadVocabulary(), rng: rng, names: namer{}}
}

func (w *writer) writeDomains(total int) {
	w.drawers = make([]Drawer, 0, total+drawersPerSubject)
	share := 0
	for i := range w.Domains {
		share += w.Domains[i].Share
		w.writeDomain(&w.Domains[i], total*share/100)
	}
}

// writeDomain writes until there are end drawers in all. Its last subject may
// be cut short, and then loses the questions about what is missing.
func (w *writer) writeDomain(d *domain, end int) {
	w.domain, w.asides = d, slices.Concat(d.Asides, w.Asides["common"])
	// The extra subject has no drawers: it gives even a lone subject another to mention.
	w.subjects = make([]subject, (end-len(w.drawers)+drawersPerSubject-1)/drawersPerSubject+1)
	for i := range w.subjects {
		w.subjects[i] = subject{w.names.invent(w.rng), pick(w.rng, d.Kinds), w.names.invent(w.rng)}
	}
	for i := 0; len(w.drawers) < end; i++ {
		w.writeSubject(&w.subjects[i])
	}
	w.drawers = w.drawers[:end]
	w.needs = slices.DeleteFunc(w.needs, func(n need) bool { return slices.Max(n.evidence) >= end })
}

func (w *writer) writeSubject(s *subject) {
	order := w.rng.Perm(len(w.domain.Topics))
	w.writeSeries(s, &w.domain.Topics[order[0]])
	w.writeRelations(s)
	var previous need
	for i, index := range order[1 : 1+singleReadings] {
		t := &w.domain.Topics[index]
		single := need{form: "reading", subject: s, topic: t, evidence: []int{w.writeReading(s, t, w.anyDate())}}
		w.needs = append(w.needs, single)
		if i%2 == 1 {
			evidence := slices.Concat(previous.evidence, single.evidence)
			w.needs = append(w.needs, need{form: "pair", subject: s, topic: previous.topic, second: t, evidence: evidence})
		}
		previous = single
	}
}

// writeSeries spaces its readings at least four months apart, so that a quarter singles out one.
func (w *writer) writeSeries(s *subject, t *topic) {
	whole := need{form: "series", subject: s, topic: t}
	date := w.anyDate()
	for range seriesLength {
		drawer := w.writeReading(s, t, date)
		w.needs = append(w.needs, need{form: "period", subject: s, topic: t, date: date, evidence: []int{drawer}})
		whole.evidence = append(whole.evidence, drawer)
		date = date.AddDate(0, 4+w.rng.IntN(8), 0)
	}
	w.needs = append(w.needs, whole)
}

func (w *writer) writeRelations(s *subject) {
	slots := map[string]string{"sponsor": s.sponsor + " " + pick(w.rng, w.Sponsors), "town": w.names.invent(w.rng)}
	funding := w.writeDrawer(s, "funding", w.anyDate(), slots)
	seat := w.writeDrawer(s, "seat", w.anyDate(), slots)
	w.needs = append(w.needs,
		need{form: "backer", subject: s, evidence: []int{funding}},
		need{form: "backed", subject: s, evidence: []int{funding}},
		need{form: "backer_seat", subject: s, evidence: []int{funding, seat}})
}

func (w *writer) writeReading(s *subject, t *topic, date time.Time) int {
	tenths := int(t.Low*10) + w.rng.IntN(int(t.High-t.Low)*10)
	value := strconv.FormatFloat(float64(tenths)/10, 'f', 1, 64) + " " + t.Unit
	return w.writeDrawer(s, "reading", date, map[string]string{"topic": t.Names.stored(), "value": value})
}

func (w *writer) anyDate() time.Time {
	return time.Date(2012+w.rng.IntN(12), time.Month(1+w.rng.IntN(12)), 1+w.rng.IntN(28), 0, 0, 0, 0, time.UTC)
}

// writeDrawer hides one fact among asides, and returns the drawer's index.
func (w *writer) writeDrawer(s *subject, fact string, date time.Time, slots map[string]string) int {
	slots["subject"], slots["date"] = s.String(), date.Format("2 January 2006")
	sentences := []string{expand(w.rng, pick(w.rng, w.Facts[fact]), func(name string) string { return slots[name] })}
	words, wanted := countWords(sentences[0]), minWords+w.rng.IntN(maxWords-minWords+1)
	for _, index := range w.rng.Perm(len(w.asides)) {
		aside := expand(w.rng, w.asides[index], func(name string) string { return w.asideSlot(s, name) })
		words += countWords(aside)
		if words > maxWords {
			break
		}
		sentences = append(sentences, aside)
		if words >= wanted {
			break
		}
	}
	place := w.rng.IntN(len(sentences))
	sentences[0], sentences[place] = sentences[place], sentences[0]
	w.drawers = append(w.drawers, Drawer{
		Text:       strings.Join(sentences, " "),
		Source:     pick(w.rng, []string{"api", "conversation", "file", "agent"}),
		Importance: float64(30+w.rng.IntN(71)) / 100,
		Domain:     w.domain.Name,
	})
	return len(w.drawers) - 1
}

func (w *writer) asideSlot(about *subject, name string) string {
	switch name {
	case "count":
		return strconv.Itoa(3 + w.rng.IntN(90))
	case "small":
		return strconv.Itoa(2 + w.rng.IntN(8))
	case "theme":
		return pick(w.rng, w.domain.Topics).Names.stored()
	}
	for {
		if other := &w.subjects[w.rng.IntN(len(w.subjects))]; other != about {
			return other.String()
		}
	}
}

func countWords(sentence string) int { return strings.Count(sentence, " ") + 1 }
