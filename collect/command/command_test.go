//go:build unix

package command

import (
	"bytes"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

// shellWords asks the real shell how it splits a line.
func shellWords(t *rapid.T, line string) []string {
	out, err := exec.Command("/bin/sh", "-c", `printf '%s\0' `+line).Output()
	if err != nil {
		t.Fatalf("the shell refused %q: %v", line, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func TestPlainLinesSplitAsInTheShell(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		line := "w " + rapid.StringMatching(`([a-cé=,%]|[ \t]|'[a $"\\*;]{0,3}'|"[a '*;$]{0,3}"|[*~#$'"]){0,6}`).Draw(t, "line")
		if words, plain := splitWords(line); plain && !slices.Equal(words, shellWords(t, line)) {
			t.Fatalf("got %q, the shell %q", words, shellWords(t, line))
		}
	})
	for line, want := range map[string]bool{`python3 -c 'print("$1")'`: true, `a "b c"`: true, "a | b": false, `a "$b"`: false, "A=1 b": false} {
		if _, plain := splitWords(line); plain != want {
			t.Errorf("%s: plain is %t", line, plain)
		}
	}
}

func TestValuesStayText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching("([a '\"$`\\\\*;\n]|\\{v\\}){0,6}").Draw(t, "value")
		line := substitute(`x{v} '<{v}>' "<{v}>" \'{v} "${v}"`, point{{"v", value}})
		want := []string{"x" + value, "<" + value + ">", "<" + value + ">", "'" + value, ""}
		if got := shellWords(t, line); !slices.Equal(got, want) {
			t.Fatalf("%s gave %q", line, got)
		}
	})
}

func TestSweeps(t *testing.T) {
	sweeps, err := parseSweeps([]string{"n=1..2,8", "python=3.10,../x"}, []string{"{python} {n}"})
	if err != nil {
		t.Fatal(err)
	}
	points := combine(sweeps)
	if len(points) != 6 || points[4].params().String() != "n=8 python=3.10" || !sweeps[0].numeric() || sweeps[1].numeric() {
		t.Errorf("got %v", points)
	}
	for _, bad := range [][]string{{"n"}, {"=1"}, {"n=2..1"}, {"n=1,1"}, {"n=1", "n=2"}, {"target=1"}, {"n=1..100", "m=1..100"}} {
		if _, err := parseSweeps(bad, []string{"{n} {m} {target}"}); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestPeakMemoryIsTheChildsOwn(t *testing.T) {
	const mib = 1 << 20
	ballast := bytes.Repeat([]byte{1}, 128*mib)
	b, err := newBench(Options{}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = b.close() }()
	for _, c := range []struct {
		argv        []string
		least, most int64
	}{
		{[]string{"true"}, 1, 8 * mib},
		{[]string{"dd", "if=/dev/zero", "of=/dev/null", "bs=33554432", "count=1"}, 31 * mib, 48 * mib},
		{b.inShell("dd if=/dev/zero bs=33554432 count=1 | cat"), 31 * mib, 48 * mib},
	} {
		spent, err := b.run(t.Context(), c.argv)
		if err != nil || !spent.state.Success() || spent.peak < c.least || spent.peak > c.most {
			t.Errorf("%q: %+v, %v", c.argv, spent, err)
		}
	}
	runtime.KeepAlive(ballast)
}
