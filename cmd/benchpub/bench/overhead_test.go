//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
)

// BenchmarkCheckOverhead gives what check adds to the time of the harness's own processes, over 240 short rounds of a Go
// benchmark, in a checkout that has few other files or many. The harness notes each start, and is then run as often directly.
func BenchmarkCheckOverhead(b *testing.B) {
	for _, files := range []int{100, 10_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			p, scratch := sample.New(b, "go"), b.TempDir()
			for i := range files {
				text := strings.Repeat(fmt.Sprintln(rand.Uint64()), 250)
				testkit.WriteFile(b, p.Dir, fmt.Sprintf("assets/%d/%d.txt", i/50, i), text)
			}
			p.Commit()
			p.Grow(1)
			program, starts := filepath.Join(scratch, "harness"), filepath.Join(scratch, "starts")
			p.Shell("go test -c -o " + program + " ./" + filepath.Dir(p.Benchmarks))
			harness := fmt.Sprintf("echo >> %s; %s -test.run '^$' -test.bench Checksum -test.benchtime 50ms", starts, program)
			checked := p.Run("check", "--rounds", "240", "--fail-on", "never", "--", harness)
			if checked.Code != 0 {
				b.Fatal(checked.Stderr)
			}
			count := bytes.Count(must[[]byte](b)(os.ReadFile(starts)), []byte("\n"))
			direct := p.Shell(fmt.Sprintf("for i in $(seq %d); do %s; done", count, harness))
			b.ReportMetric(checked.Wall.Seconds(), "s/check")
			b.ReportMetric(100*(checked.Wall.Seconds()/direct.Wall.Seconds()-1), "added-%")
		})
	}
}
