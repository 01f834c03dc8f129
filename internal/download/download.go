// Package download fetches large files into the user's cache, resuming where an earlier attempt stopped.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"benchpub/internal/cache"
	"benchpub/internal/scrub"
)

// A File is something to fetch.
type File struct {
	URL string
	// Path is where it goes, usually below cache.Dir.
	Path string
}

// stallLimit ends a transfer that has gone silent. A slow one may take as long as it needs.
const stallLimit = time.Minute

// Fetch makes sure that the whole file is at f.Path, which never holds a part of it. Progress goes to log.
// After an error, calling it again goes on from the bytes already received.
func Fetch(ctx context.Context, f File, log io.Writer) error {
	unlock, err := cache.Lock(ctx, f.Path, log)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(f.Path); err == nil {
		return nil
	}
	t := transfer{File: f, part: f.Path + ".part", stamp: f.Path + ".stamp", log: log}
	if err := t.run(ctx); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return errors.New(scrub.Secrets(fmt.Sprintf("download %s: %v", f.URL, err)))
	}
	return nil
}

type transfer struct {
	File
	// part holds the bytes so far, and stamp the server's name for the edition that they come from.
	part, stamp string
	log         io.Writer
}

func (t transfer) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing arrived for %s", stallLimit)) })
	defer stall.Stop()

	reply, offset, err := t.request(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	// The HTTP client fails a body that ends before the announced length.
	var total int64
	if reply.ContentLength >= 0 {
		total = offset + reply.ContentLength
	}
	meter := &meter{log: t.log, name: filepath.Base(t.Path), done: offset, total: total, alive: func() { stall.Reset(stallLimit) }}
	if err := t.receive(reply, offset, meter); err != nil {
		return fmt.Errorf("stopped after %d bytes: %w; run the command again to resume", meter.done, err)
	}
	defer t.discard()
	return os.Rename(t.part, t.Path)
}

// request asks for the missing bytes, and returns the offset at which the reply begins.
func (t transfer) request(ctx context.Context) (*http.Response, int64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.URL, nil)
	if err != nil {
		return nil, 0, err
	}
	// Offsets must count the stored bytes, not those of a compressed transfer.
	req.Header.Set("Accept-Encoding", "identity")
	var offset int64
	if info, err := os.Stat(t.part); err == nil && info.Size() > 0 {
		offset = info.Size()
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		if stamp, _ := os.ReadFile(t.stamp); len(stamp) > 0 {
			req.Header.Set("If-Range", string(stamp))
		}
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, 0, err
	}
	partial := reply.StatusCode == http.StatusPartialContent
	switch {
	case reply.StatusCode == http.StatusOK:
		return reply, 0, nil
	case partial && strings.HasPrefix(reply.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
		return reply, offset, nil
	}
	_ = reply.Body.Close()
	if offset > 0 && (partial || reply.StatusCode == http.StatusRequestedRangeNotSatisfiable) {
		if err := os.Remove(t.part); err != nil {
			return nil, 0, err
		}
		return t.request(ctx)
	}
	return nil, 0, fmt.Errorf("the server answered %s", reply.Status)
}

func (t transfer) receive(reply *http.Response, offset int64, progress *meter) error {
	out, err := os.OpenFile(t.part, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = out.Close() }()
	if err := os.Truncate(t.part, offset); err != nil {
		return err
	}
	stamp := reply.Header.Get("ETag")
	if stamp == "" || strings.HasPrefix(stamp, "W/") { // If-Range takes no weak tag.
		stamp = reply.Header.Get("Last-Modified")
	}
	if err := os.WriteFile(t.stamp, []byte(stamp), 0o644); err != nil {
		return err
	}
	progress.report()
	if _, err := io.Copy(io.MultiWriter(out, progress), reply.Body); err != nil {
		return err
	}
	return out.Sync()
}

func (t transfer) discard() {
	_ = os.Remove(t.part)
	_ = os.Remove(t.stamp)
}

// A meter counts received bytes and prints a line of progress now and then.
type meter struct {
	log         io.Writer
	name        string
	done, total int64
	alive       func()
	reported    time.Time
}

func (m *meter) Write(chunk []byte) (int, error) {
	const every = 5 * time.Second
	m.alive()
	m.done += int64(len(chunk))
	if m.done == m.total || time.Since(m.reported) > every {
		m.report()
	}
	return len(chunk), nil
}

func (m *meter) report() {
	m.reported = time.Now()
	line := fmt.Sprintf("downloading %s: %.1f MB", m.name, float64(m.done)/1e6)
	if m.total > 0 {
		line += fmt.Sprintf(" of %.1f MB (%d%%)", float64(m.total)/1e6, 100*m.done/m.total)
	}
	_, _ = fmt.Fprintln(m.log, line)
}
