package textfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestOpenUnpacksByContentAndNotByName(t *testing.T) {
	const text = "id,name\n1,Ann\n"
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte("\ufeff" + text))
	_ = packer.Close()
	read := func(name string, content []byte) (string, error) {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		data, err := io.ReadAll(file)
		return string(data), err
	}
	for name, content := range map[string][]byte{"packed.csv": packed.Bytes(), "plain.csv.gz": []byte(text)} {
		if got, err := read(name, content); got != text || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, length := range []int{4, packed.Len() - 4} {
		if _, err := read("cut.csv.gz", packed.Bytes()[:length]); err == nil {
			t.Errorf("the first %d bytes were taken for the whole file", length)
		}
	}
}
