package pack

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"benchpub/internal/central"
	"benchpub/schemas"
)

// Cells says what a run measured. Runs that measured the same things share one.
type Cells struct {
	// Records have no run, status, values or digest, and of the details only the basis.
	// Equal ones are one pointer within a Catalog. They must not be changed.
	Records []*schemas.Record
	// name is the hash of the records' lines.
	name string
}

// Medians is what a history needs of a run.
type Medians struct {
	Cells *Cells
	// Values follow the cells. One is NaN where its record is a timeline, or holds no measurement.
	Values []float64
}

// Catalog keeps one copy of each cell and list of cells. Its zero value is ready, and serves any number of goroutines.
type Catalog struct {
	mutex  sync.Mutex
	byLine map[string]*schemas.Record
	lines  map[*schemas.Record]string
	byName map[string]*Cells
	// latest holds the last list that began with each case, which is most likely the next one's too.
	latest map[string]*Cells
}

// cellOf strips a record of what changes from run to run.
func cellOf(record *schemas.Record) *schemas.Record {
	cell := *record
	cell.Run, cell.Status, cell.Values, cell.Digest, cell.Extra = "", "", nil, "", nil
	if basis := basisOf(record); basis != "" {
		cell.Edit().Basis = basis
	}
	return &cell
}

func basisOf(record *schemas.Record) string {
	if record.Extra == nil {
		return ""
	}
	return record.Extra.Basis
}

// describes reports whether cell is what cellOf makes of the record. A test holds it to Record's fields.
func describes(cell, r *schemas.Record) bool {
	return cell.Case == r.Case && cell.Metric == r.Metric && cell.Target == r.Target && cell.Suite == r.Suite &&
		cell.Unit == r.Unit && cell.Better == r.Better && slices.Equal(cell.Params, r.Params) && basisOf(cell) == basisOf(r) &&
		cell.Exact == r.Exact && cell.Context == r.Context && cell.Paired == r.Paired && cell.Adaptive == r.Adaptive
}

// Reduce returns the medians of a run's records, and keeps nothing else of them.
func (c *Catalog) Reduce(records []schemas.Record) (*Medians, error) {
	values := make([]float64, len(records))
	for i := range records {
		values[i] = math.NaN()
		if r := &records[i]; r.OK() && !r.IsTimeline() {
			values[i] = central.Value(r)
		}
	}
	cells, err := c.cellsOf(records)
	return &Medians{cells, values}, err
}

func (c *Catalog) cellsOf(records []schemas.Record) (*Cells, error) {
	first := ""
	if len(records) > 0 {
		first = records[0].Case
	}
	c.mutex.Lock()
	likely := c.latest[first]
	c.mutex.Unlock()
	same := likely != nil && len(likely.Records) == len(records)
	for i := 0; same && i < len(records); i++ {
		same = describes(likely.Records[i], &records[i])
	}
	if same {
		return likely, nil
	}
	var text []byte
	for i := range records {
		line, err := marshal(cellOf(&records[i]))
		if err != nil {
			return nil, err
		}
		text = append(append(text, line...), '\n')
	}
	return c.add(text)
}

// add returns the list whose JSONL is text.
func (c *Catalog) add(text []byte) (*Cells, error) {
	sum := sha256.Sum256(text)
	name := hex.EncodeToString(sum[:10])
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byName == nil {
		c.byLine, c.lines = map[string]*schemas.Record{}, map[*schemas.Record]string{}
		c.byName, c.latest = map[string]*Cells{}, map[string]*Cells{}
	}
	cells := c.byName[name]
	if cells == nil {
		cells = &Cells{name: name}
		for line := range bytes.Lines(text) {
			cell, err := c.cell(line)
			if err != nil {
				return nil, err
			}
			cells.Records = append(cells.Records, cell)
		}
		c.byName[name] = cells
	}
	if len(cells.Records) > 0 {
		c.latest[cells.Records[0].Case] = cells
	}
	return cells, nil
}

func (c *Catalog) cell(line []byte) (*schemas.Record, error) {
	if cell := c.byLine[string(line)]; cell != nil {
		return cell, nil
	}
	cell, text := new(schemas.Record), string(line)
	if err := json.Unmarshal(line, cell); err != nil {
		return nil, err
	}
	cell.Values = nil
	c.byLine[text], c.lines[cell] = cell, text
	return cell, nil
}

func (c *Catalog) named(name string) *Cells {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.byName[name]
}

// Name is the same for equal lists.
func (cells *Cells) Name() string { return cells.name }

// Path is where the list's file lies within a packed folder.
func (cells *Cells) Path() string { return cellsPath(cells.name) }

func cellsPath(name string) string { return CellsDir + "/" + name + ".js" }

// CellsFile returns the file of one of the catalog's lists.
func (c *Catalog) CellsFile(cells *Cells) []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var text []byte
	for _, cell := range cells.Records {
		text = append(text, c.lines[cell]...)
	}
	return encodeFile(text)
}
