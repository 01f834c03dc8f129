package rdf

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"
)

func TestOwnDataMayBeGzipped(t *testing.T) {
	const text = "<x:a> <x:p> 1, 2 .\n"
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	read := func(content []byte) (*dataset, error) {
		path := filepath.Join(t.TempDir(), "graph.TTL.gz")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return ownDataset(path, t.TempDir())
	}
	data, err := read(packed.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if copied, _ := os.ReadFile(data.path(data.queryFormat())); string(copied) != text || data.fewest != 2 {
		t.Errorf("%d triples in %q", data.fewest, copied)
	}
	if _, err := read(packed.Bytes()[:packed.Len()-4]); err == nil {
		t.Error("a file that was cut short was accepted")
	}
}
