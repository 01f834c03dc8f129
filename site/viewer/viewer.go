package viewer

import (
	"bytes"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/pack"
	"benchpub/internal/sheet"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/wording"
	"benchpub/transform/view"
)

// Request asks for a comparison if it has a Candidate, and otherwise for the Run.
type Request struct {
	// Base and Candidate each name a run, a commit or a release. Without a Base, a run is held against the
	// results before it. With itself as the Base, its targets are held against its first.
	Base, Candidate string
	Run             Place
	// Format is jsonl or csv for the run's records, and empty for its table.
	Format string
	// Looks has the class of each target's colour.
	Looks map[string]string
}

// Viewer answers one page's requests.
type Viewer struct {
	read    func(path string) ([]byte, error)
	catalog func() (*Catalog, error)

	mutex   sync.Mutex
	folders map[string]*pack.Folder
}

// New takes a function that reads a file of the site, by its path from the top. It is called from many goroutines.
func New(read func(path string) ([]byte, error)) *Viewer {
	v := &Viewer{read: read, folders: map[string]*pack.Folder{}}
	v.catalog = sync.OnceValues(func() (*Catalog, error) {
		catalog := new(Catalog)
		return catalog, pack.NewFolder(read).JSON(CatalogPath, catalog)
	})
	return v
}

func (v *Viewer) folder(name string) *pack.Folder {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.folders[name] == nil {
		v.folders[name] = pack.NewFolder(func(path string) ([]byte, error) { return v.read(name + "/" + path) })
	}
	return v.folders[name]
}

// Answer returns a file's text, or else the JSON for the template "comparison" or "kept-run".
func (v *Viewer) Answer(request Request) ([]byte, error) {
	if request.Candidate != "" {
		analysis, err := v.Compare(request.Base, request.Candidate)
		if err != nil {
			return nil, err
		}
		v.unlinkReleased(&analysis.Baseline, &analysis.Candidate)
		return json.Marshal(display.NewComparison(analysis, "../"), jsontext.AllowInvalidUTF8(true))
	}
	run := new(store.Run)
	if err := v.load(run, request.Run); err != nil {
		return nil, err
	}
	var file bytes.Buffer
	var err error
	switch request.Format {
	case "jsonl":
		err = store.WriteRecords(&file, run.Records)
	case "csv":
		err = sheet.Write(&file, run.Records)
	default:
		err = json.MarshalWrite(&file, describe(view.NewTable(run), request.Looks), jsontext.AllowInvalidUTF8(true))
	}
	return file.Bytes(), err
}

// unlinkReleased forgets the run of a side that only a release has, since the site has no page for it.
func (v *Viewer) unlinkReleased(sides ...*schemas.Side) {
	catalog, _ := v.catalog() // the comparison has read it
	for _, side := range sides {
		if slices.ContainsFunc(catalog.Runs, func(run Run) bool { return run.Released && run.Outline.ID == side.Run }) {
			side.Run = ""
		}
	}
}

// load gives a run its whole manifest and its records. They were checked when they were packed.
func (v *Viewer) load(run *store.Run, place Place) error {
	folder := v.folder(place.Folder)
	manifest, err := folder.Manifest(place.Name)
	if err != nil {
		return err
	}
	run.Manifest = *manifest
	run.Records, err = folder.Records(place.Name)
	for i := range run.Records {
		run.Records[i].Run = manifest.ID
	}
	return err
}

func describe(t *view.Table, looks map[string]string) any {
	look := func(label string) string { return looks[label] }
	return map[string]any{
		"Table":    display.NewResults(t, display.ResultsOptions{Controls: true, Look: look}),
		"Findings": display.Findings(t, wording.Findings(t)),
		"Facts":    wording.Environment(t),
	}
}
