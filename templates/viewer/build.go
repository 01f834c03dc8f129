//go:build ignore

// Build compiles cmd/viewer into this folder, from the top of the repository. The result is committed, so that
// go install needs no other step. With -check it only says whether the sources have changed since.
package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const folder, program = "templates/viewer/", "./cmd/viewer"

func main() {
	check := flag.Bool("check", false, "fail if the viewer is older than its sources")
	flag.Parse()
	log.SetFlags(0)
	sum := sourcesSum()
	if built, _ := os.ReadFile(folder + "sources.sha256"); strings.TrimSpace(string(built)) == sum {
		return
	}
	if *check {
		log.Fatal("the site's viewer was built from other sources, so its verdicts may not be compare's: run make viewer")
	}
	scratch := must(os.MkdirTemp("", "viewer"))
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "viewer.wasm")
	goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, program)
	var compressed bytes.Buffer
	compressor := must(gzip.NewWriterLevel(&compressed, gzip.BestCompression))
	must(compressor.Write(read(binary)))
	must(0, compressor.Close())
	// The loader must be that of the Go that built the program.
	root := goTool("env", "GOROOT")
	loader := fmt.Appendf(nil, "/*! Go's WebAssembly loader and runtime:\n\n%s*/\n%s", read(root+"/LICENSE"), read(root+"/lib/wasm/wasm_exec.js"))
	for name, data := range map[string][]byte{"viewer.wasm.gz": compressed.Bytes(), "wasm_exec.js": loader, "sources.sha256": []byte(sum + "\n")} {
		must(0, os.WriteFile(folder+name, data, 0o666))
	}
}

// sourcesSum hashes our own files that the program is made of, whatever their line endings.
func sourcesSum() string {
	const list = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}`
	sum := sha256.New()
	for line := range strings.Lines(goTool("list", "-deps", "-f", list, program)) {
		sum.Write(bytes.ReplaceAll(read(strings.TrimSpace(line)), []byte("\r"), nil))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func goTool(args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

func read(path string) []byte { return must(os.ReadFile(path)) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
