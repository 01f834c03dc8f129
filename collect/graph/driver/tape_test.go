package driver

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A tape is what a client and a real server sent each other. In its file each line is a turn: the connection's number,
// > for a request or < for a reply, and the bytes as a Go string.
type tape struct {
	mu    sync.Mutex
	turns []*turn
}

type turn struct {
	connection int
	direction  string
	data       []byte
}

// serve listens on loopback, and gives each connection to handle with its number.
func serve(t *testing.T, handle func(number int, client net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var handlers sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		handlers.Wait()
	})
	handlers.Go(func() {
		for number := 1; ; number++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			handlers.Go(func() {
				defer client.Close()
				handle(number, client)
			})
		}
	})
	return listener.Addr().String()
}

// replay plays a tape's server, and fails the test if the client asks anything else.
func replay(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var turns []turn
	for line := range strings.Lines(string(text)) {
		var next turn
		if _, err := fmt.Sscanf(line, "%d %s %q", &next.connection, &next.direction, &next.data); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		turns = append(turns, next)
	}
	return serve(t, func(number int, client net.Conn) {
		_ = client.SetDeadline(time.Now().Add(time.Minute))
		for _, next := range turns {
			switch {
			case next.connection != number:
			case next.direction == "<":
				_, _ = client.Write(next.data)
			case !receive(t, client, next.data):
				return
			}
		}
		_, _ = io.Copy(io.Discard, client)
	})
}

func receive(t *testing.T, client net.Conn, want []byte) bool {
	// Bolt's greeting names the client's platform, so only its end is known.
	greeting := bytes.Contains(want, []byte("user_agent"))
	var got []byte
	for greeting && !bytes.HasSuffix(got, want[len(want)-8:]) || !greeting && len(got) < len(want) {
		one := make([]byte, 1)
		if _, err := io.ReadFull(client, one); err != nil {
			t.Errorf("the client sent %q, and not %q: %v", got, want, err)
			return false
		}
		got = append(got, one...)
	}
	// Bolt sends the keys of a map in any order.
	if !greeting && !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the client sent %q, and not %q: if that is meant, record the tape again", got, want)
		return false
	}
	return true
}

// record stands between the client and a real server, and writes the tape when the test ends.
func record(t *testing.T, path, host string) string {
	recording := new(tape)
	t.Cleanup(func() { recording.save(t, path) })
	return serve(t, func(number int, client net.Conn) {
		server, err := net.Dial("tcp", host)
		if err != nil {
			t.Error(err)
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(io.MultiWriter(tapeWriter{recording, number, "<"}, client), server) }()
		_, _ = io.Copy(io.MultiWriter(tapeWriter{recording, number, ">"}, server), client)
	})
}

type tapeWriter struct {
	*tape
	connection int
	direction  string
}

func (w tapeWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := len(w.turns)
	if n == 0 || w.turns[n-1].connection != w.connection || w.turns[n-1].direction != w.direction {
		w.turns = append(w.turns, &turn{connection: w.connection, direction: w.direction})
	}
	last := w.turns[len(w.turns)-1]
	last.data = append(last.data, data...)
	return len(data), nil
}

// save blanks what a reply says of the recording machine, and keeps its length.
func (r *tape) save(t *testing.T, path string) {
	private := regexp.MustCompile(`(/[\w.-]+){3,}|os:Linux [^\r]*`)
	var text []byte
	for _, next := range r.turns {
		data := private.ReplaceAllFunc(next.data, func(match []byte) []byte { return bytes.Repeat([]byte("x"), len(match)) })
		text = fmt.Appendf(text, "%d %s %+q\n", next.connection, next.direction, data)
	}
	if err := os.WriteFile(path, text, 0o644); err != nil {
		t.Error(err)
	}
}
