package textfile

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

// Open streams the text of a file that may be gzipped, as UTF-8. Its first bytes tell, whatever its name.
func Open(path string) (io.ReadCloser, error) {
	const gzipMagic = "\x1f\x8b"
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(file, 64<<10)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		content, err = gzip.NewReader(buffered)
	}
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{Decode(content), file}, nil
}
