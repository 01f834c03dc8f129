package pack

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A file is a script, since that is the only data that a page opened from disk may load.
// Its string is the base64 of a gzip of a version byte and some parts, each after its length.
const (
	opening = `window.benchpubData="`
	closing = "\"\n"
	version = 1
	// mostBytes bounds what one file may expand to.
	mostBytes = 1 << 30
)

// Setting up a compressor costs more than a small run does.
var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return compressor
}}

// Script wraps bytes as a file that a page can load.
func Script(data []byte) []byte {
	script := make([]byte, 0, len(opening)+base64.StdEncoding.EncodedLen(len(data))+len(closing))
	return append(base64.StdEncoding.AppendEncode(append(script, opening...), data), closing...)
}

func encodeFile(parts ...[]byte) []byte {
	var out bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	// Writes to a buffer cannot fail.
	_, _ = compressor.Write([]byte{version})
	for _, part := range parts {
		_, _ = compressor.Write(binary.AppendUvarint(nil, uint64(len(part))))
		_, _ = compressor.Write(part)
		if len(part) > 1<<10 {
			_ = compressor.Flush() // a long part is worth a Huffman code of its own
		}
	}
	_ = compressor.Close()
	return Script(out.Bytes())
}

func decodeFile(script []byte, parts ...*[]byte) error {
	text := bytes.TrimSuffix(bytes.TrimSpace(bytes.TrimPrefix(script, []byte(opening))), []byte(`"`))
	compressed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	decompressor, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	expanded := bytes.NewBuffer(make([]byte, 0, 2*len(compressed)+bytes.MinRead))
	if _, err := expanded.ReadFrom(io.LimitReader(decompressor, mostBytes)); err != nil {
		return err
	}
	if found, _ := expanded.ReadByte(); found != version {
		return fmt.Errorf("it has version %d, and this benchpub reads %d: upgrade benchpub", found, version)
	}
	for _, part := range parts {
		size, err := binary.ReadUvarint(expanded)
		if err != nil || size > uint64(expanded.Len()) {
			return errors.New("it is cut short")
		}
		*part = expanded.Next(int(size))
	}
	return nil
}

func marshal(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}
