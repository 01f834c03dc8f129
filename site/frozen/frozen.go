// Package frozen seals a release's folder with a list of checksums, reads it
// back against that list, and packs it as a zip.
package frozen

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"benchpub/internal/atomicfile"
	"benchpub/internal/store"
)

// SumsFile lists every other file of a release, as sha256sum -c reads it.
const SumsFile = "SHA256SUMS"

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Seal writes the checksums of the files in dir, and sees them safely to the disk.
func Seal(dir string) error {
	var sums bytes.Buffer
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		data, err := io.ReadAll(file)
		fmt.Fprintf(&sums, "%s  %s\n", checksum(data), name)
		if err != nil {
			return err
		}
		return file.Sync()
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, SumsFile), sums.Bytes())
}

// Read gives use each file of a release, and then the list of them. It refuses one that has changed.
func Read(release *store.Release, use func(name string, data []byte) error) error {
	root, err := os.OpenRoot(release.Dir)
	if err != nil {
		return Damaged{release, err}
	}
	defer root.Close()
	sums, err := root.ReadFile(SumsFile)
	if err != nil {
		return Damaged{release, err}
	}
	sums = bytes.ReplaceAll(sums, []byte("\r\n"), []byte("\n"))
	for line := range strings.Lines(string(sums)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		data, err := root.ReadFile(name)
		if err == nil && checksum(data) != sum {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // as git checks text out on Windows
		}
		if err == nil && checksum(data) != sum {
			err = fmt.Errorf("%s does not match its checksum", name)
		}
		if err != nil {
			return Damaged{release, err}
		}
		if err := use(name, data); err != nil {
			return err
		}
	}
	return use(SumsFile, sums)
}

// Damaged is the error for a release that is not as it was frozen.
type Damaged struct {
	Release *store.Release
	Cause   error
}

func (d Damaged) Error() string {
	return fmt.Sprintf("%s has changed since it was frozen (%v): restore it, or replace it with release --force", d.Release.Dir, d.Cause)
}

// Zip packs a release under one folder of its name. The same release gives the same bytes.
func Zip(release *store.Release, path string) error {
	return atomicfile.WriteFunc(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		err := Read(release, func(name string, data []byte) error {
			header := &zip.FileHeader{Name: release.Name + "/" + name, Method: zip.Deflate, Modified: release.Time.UTC()}
			header.SetMode(0o644)
			file, err := archive.CreateHeader(header)
			if err == nil {
				_, err = file.Write(data)
			}
			return err
		})
		if err != nil {
			return err
		}
		return archive.Close()
	})
}
