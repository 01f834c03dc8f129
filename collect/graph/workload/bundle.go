package workload

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/shape"
	"benchpub/internal/atomicfile"
	"benchpub/internal/textfile"
)

const (
	bundleFormat = "benchpub graph bundle 1"
	manifestFile = "manifest.json"
	graphFile    = "graph.jsonl"
)

// A bundleManifest lists the hash of every other file, and its own hash covers all of its other fields.
type bundleManifest struct {
	Format       string            `json:"format"`
	WorkloadHash string            `json:"workload_hash"`
	Dataset      string            `json:"dataset"`
	Facts        map[string]string `json:"facts,omitempty"`
	Warnings     []string          `json:"warnings,omitempty"`
	OracleEngine string            `json:"oracle_engine,omitempty"`
	Ops          shape.Catalog     `json:"ops"`
	Files        map[string]string `json:"files"`
}

// A userLine is a line of graph.jsonl. A negative number is one that the user lacks.
type userLine struct {
	ID         int32   `json:"id"`
	Age        int32   `json:"age"`
	Completion int32   `json:"completion_percentage"`
	Gender     string  `json:"gender,omitempty"`
	Friends    []int32 `json:"friends"`
}

// A commandLine is a line of commands/NAME.jsonl.
type commandLine struct {
	Params  shape.Params    `json:"params"`
	Outcome *answer.Effects `json:"outcome,omitzero"`
}

func commandsFile(s *shape.Shape) string { return "commands/" + s.Name + ".jsonl" }

// seal sets the hash and returns the manifest's bytes.
func (m *bundleManifest) seal() []byte {
	encode := func() []byte {
		data, _ := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
		return append(data, '\n')
	}
	m.WorkloadHash = ""
	m.WorkloadHash = fmt.Sprintf("sha256:%x", sha256.Sum256(encode()))
	return encode()
}

// CheckDestination refuses a folder that Save would have to destroy something in.
func CheckDestination(dir string) error {
	if _, err := os.ReadDir(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var m bundleManifest
	text, _ := os.ReadFile(filepath.Join(dir, manifestFile))
	isBundle := json.Unmarshal(text, &m) == nil && m.Format == bundleFormat
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (!isBundle || name != manifestFile && m.Files[name] == "") {
			return fmt.Errorf("%s holds %s, which is not part of a bundle: name a new or empty folder", dir, name)
		}
		return err
	})
}

// Save writes the workload as a bundle, or replaces an earlier one, and returns its hash.
func (w *Workload) Save(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err = errors.Join(err, CheckDestination(dir)); err != nil {
		return "", err
	}
	temp := filepath.Join(filepath.Dir(dir), ".tmp-"+rand.Text())
	defer os.RemoveAll(temp)
	m := bundleManifest{
		Format: bundleFormat, Dataset: w.Graph.Name, Facts: w.Graph.Facts, Warnings: w.Graph.Warnings,
		OracleEngine: w.OracleEngine, Ops: w.Shapes(), Files: map[string]string{},
	}
	if m.Files[graphFile], err = writeLines(filepath.Join(temp, graphFile), len(w.Graph.Users), w.userLine); err != nil {
		return "", err
	}
	for _, op := range w.Ops {
		name := commandsFile(op.Shape)
		if m.Files[name], err = writeLines(filepath.Join(temp, name), len(op.Commands), op.commandLine); err != nil {
			return "", err
		}
	}
	if err := atomicfile.Write(filepath.Join(temp, manifestFile), m.seal()); err != nil {
		return "", err
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return m.WorkloadHash, os.Rename(temp, dir)
}

func (w *Workload) userLine(i int) any {
	user := w.Graph.Users[i]
	line := userLine{ID: user.ID, Age: user.Age, Completion: user.Completion, Gender: user.Gender}
	for _, friend := range w.Graph.Friends(int32(i)) {
		line.Friends = append(line.Friends, w.Graph.Users[friend].ID)
	}
	return line
}

func (op *Op) commandLine(i int) any {
	line := commandLine{Params: op.Commands[i]}
	if op.Outcomes != nil {
		line.Outcome = &op.Outcomes[i]
	}
	return line
}

func writeLines(path string, count int, line func(int) any) (digest string, err error) {
	hash := sha256.New()
	err = atomicfile.WriteFunc(path, func(file io.Writer) error {
		encoder := jsontext.NewEncoder(io.MultiWriter(file, hash))
		for i := range count {
			if err := json.MarshalEncode(encoder, line(i)); err != nil {
				return err
			}
		}
		return nil
	})
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

// Open reads a bundle, refusing one in which any byte has changed, and returns its hash too.
func Open(dir string) (*Workload, string, error) {
	m, err := readManifest(filepath.Join(dir, manifestFile))
	if err != nil {
		return nil, "", err
	}
	var users []dataset.User
	var pairs []dataset.Pair
	err = readLines(dir, graphFile, m, func(line userLine) {
		users = append(users, dataset.User{ID: line.ID, Age: line.Age, Completion: line.Completion, Gender: line.Gender})
		for _, friend := range line.Friends {
			pairs = append(pairs, dataset.NewPair(line.ID, friend))
		}
	})
	w := &Workload{Graph: dataset.New(m.Dataset, users, pairs), OracleEngine: m.OracleEngine}
	w.Graph.Facts, w.Graph.Warnings = m.Facts, m.Warnings
	for _, s := range m.Ops {
		if err != nil {
			break
		}
		op := &Op{Shape: s}
		w.Ops = append(w.Ops, op)
		err = op.read(dir, m)
	}
	return w, m.WorkloadHash, err
}

func (op *Op) read(dir string, m *bundleManifest) error {
	if op.Shape == nil {
		return edited(filepath.Join(dir, manifestFile))
	}
	if err := op.Check(); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	err := readLines(dir, commandsFile(op.Shape), m, func(line commandLine) {
		op.Commands = append(op.Commands, line.Params)
		if line.Outcome != nil {
			op.Outcomes = append(op.Outcomes, *line.Outcome)
		}
	})
	want := 0
	if m.OracleEngine != "" && op.HasOracle() {
		want = len(op.Commands)
	}
	if err == nil && (len(op.Commands) == 0 || len(op.Outcomes) != want) {
		err = fmt.Errorf("%s: %s has %d commands and %d recorded outcomes, where %d are due; record the bundle again",
			dir, op.Name, len(op.Commands), len(op.Outcomes), want)
	}
	return err
}

func edited(path string) error {
	return fmt.Errorf("%s does not match the bundle's workload hash: it was edited, cut short or given other line endings; "+
		"record the bundle again", path)
}

func readManifest(path string) (*bundleManifest, error) {
	data, err := textfile.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("not a bundle: %w; make one with benchpub graph record", err)
	}
	if !bytes.Contains(data, []byte(bundleFormat)) {
		return nil, fmt.Errorf("%s is not in the format %q; make a bundle with benchpub graph record", path, bundleFormat)
	}
	m := new(bundleManifest)
	if json.Unmarshal(data, m) != nil || !bytes.Equal(m.seal(), data) {
		return nil, edited(path)
	}
	return m, nil
}

func readLines[Line any](dir, name string, m *bundleManifest, visit func(Line)) error {
	path := filepath.Join(dir, name)
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the bundle is incomplete: %w", err)
	}
	defer file.Close()
	hash := sha256.New()
	lines := textfile.NewLines(io.TeeReader(file, hash))
	for lines.Scan() {
		var line Line
		if json.Unmarshal(lines.Bytes(), &line) != nil {
			return edited(path)
		}
		visit(line)
	}
	if lines.Err() != nil || fmt.Sprintf("sha256:%x", hash.Sum(nil)) != m.Files[name] {
		return edited(path)
	}
	return nil
}
