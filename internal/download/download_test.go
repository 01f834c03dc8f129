package download

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// origin serves one file. It can cut its next reply short, and ignore ranges.
type origin struct {
	sync.Mutex
	content  []byte
	cutAt    int
	noRanges bool
	ranges   []string
}

func (o *origin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.Lock()
	defer o.Unlock()
	o.ranges = append(o.ranges, r.Header.Get("Range"))
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(o.content)))
	switch {
	case r.URL.Path != "/data":
		http.NotFound(w, r)
	case o.cutAt > 0:
		w.Header().Set("Content-Length", strconv.Itoa(len(o.content)))
		_, _ = w.Write(o.content[:o.cutAt])
		o.cutAt = 0
	case o.noRanges:
		_, _ = w.Write(o.content)
	default:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(o.content))
	}
}

func serve(t *testing.T, cutAt int) (*origin, File) {
	o := &origin{content: bytes.Repeat([]byte("0123456789abcdefg"), 1000), cutAt: cutAt}
	server := httptest.NewServer(o)
	t.Cleanup(server.Close)
	return o, File{URL: server.URL + "/data", Path: filepath.Join(t.TempDir(), "a folder", "data")}
}

func requireFailure(t *testing.T, f File, want string) {
	t.Helper()
	if err := Fetch(t.Context(), f, io.Discard); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v, want %q and no password", err, want)
	}
	if _, err := os.Stat(f.Path); err == nil {
		t.Fatal("a failed download left a file under the final name")
	}
}

func TestACutTransferEndsInTheRightFile(t *testing.T) {
	for name, meanwhile := range map[string]func(*origin, File){
		"resumed":               func(*origin, File) {},
		"server without ranges": func(o *origin, _ File) { o.noRanges = true },
		"file changed":          func(o *origin, _ File) { o.content = bytes.ToUpper(o.content) },
		"part too long":         func(o *origin, f File) { _ = os.WriteFile(f.Path+".part", make([]byte, 2*len(o.content)), 0o644) },
	} {
		t.Run(name, func(t *testing.T) {
			o, f := serve(t, 5000)
			requireFailure(t, f, "again to resume")
			meanwhile(o, f)
			var log strings.Builder
			if err := Fetch(t.Context(), f, &log); err != nil {
				t.Fatal(err)
			}
			if got, _ := os.ReadFile(f.Path); !bytes.Equal(got, o.content) {
				t.Error("wrong content")
			}
			// Without ranges the reply is chunked, so its length is not known beforehand.
			if !o.noRanges && !strings.Contains(log.String(), "(100%)") {
				t.Errorf("no progress in %q", &log)
			}
			if name == "resumed" && o.ranges[1] != "bytes=5000-" {
				t.Errorf("asked for %q", o.ranges)
			}
		})
	}
}

func TestParallelFetchesDownloadOnce(t *testing.T) {
	o, f := serve(t, 0)
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if err := Fetch(t.Context(), f, io.Discard); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if len(o.ranges) != 1 {
		t.Errorf("%d requests", len(o.ranges))
	}
}

func TestARefusalNamesNoPassword(t *testing.T) {
	_, f := serve(t, 0)
	requireFailure(t, File{URL: strings.Replace(f.URL, "//", "//me:hunter2@", 1) + "x", Path: f.Path}, "404")
}
