package recording

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

const perfText = ` 100.000000: 
	    1139 _ZN6sample5parse17h0123456789abcdefE.llvm.77+0x19 (/my project/speed)
	    1200 _ZN9criterion7bencher4iter17h0123456789abcdefE+0x2 (/my project/speed)
	    1300 main+0x2 (/my project/speed)

 100.005000: 
	    9abc [unknown] (/usr/lib/libc.so.6)
	    1139 _ZN4text4SortIiEEvRSt6vectorIT_SaIS2_EE.isra.0+0x19 (/my project/speed)
	ffffffffffffffff [unknown] ([unknown])

 100.011000: 
	    1200 _ZN9criterion7bencher4iter17h0123456789abcdefE+0x2 (/my project/speed)

 100.900000: 
	    1400 report+0x2 (/my project/speed)
	    1300 main+0x2 (/my project/speed)
`

const jfrText = `jdk.ExecutionSample {
  startTime = 10:00:00.000
  sampledThread = "speed.Speed.parse-jmh-worker-1" (javaThreadId = 17)
  stackTrace = [
    sample.Text$Word.<init>(String, int) line: 21
    sample.Text$$Lambda$41+0x0000000800c0.1234.apply(Object)
    sample.Text.parse(String) line: 17
    ...
  ]
}
`

func spell(t *testing.T, format, text string) string {
	raw, err := Read(format, text, Source{Hertz: 1000, Seconds: 0.02, Home: "/elsewhere"})
	if err != nil {
		t.Fatal(err)
	}
	focused := raw.Focus(regexp.MustCompile(`^criterion::`), regexp.MustCompile(`^main$`), 0)
	var lines []string
	for _, sample := range focused.Samples {
		var names []string
		for _, frame := range sample.Frames {
			names = append(names, frame.Function)
		}
		lines = append(lines, strings.Join(names, " > "))
	}
	return fmt.Sprintf("%s; busy %.2f", strings.Join(lines, "; "), focused.Busy)
}

func TestReaders(t *testing.T) {
	for _, c := range [][3]string{
		{"perf", perfText, "sample::parse; text::Sort > (in libc); (benchmark loop); busy 0.25"},
		{"jfr", jfrText, "sample.Text.parse > sample.Text$Word.<init>; busy 0.05"},
		{"stacks", `[{"frames": [{"function": "a"}, {"function": "b"}], "value": 2}, {"frames": [], "value": 1}]`, "a > b; busy 1.00"},
	} {
		if got := spell(t, c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestNames(t *testing.T) {
	for got, want := range map[string]string{
		goName("git.shop.test/a/b.(*Set[go.shape.struct { x/y.T [2]int }]).Add"): "b.(*Set).Add",
		goName("gopkg.in/yaml%2ev3.parse"):                                       "yaml.v3.parse",
		nativeName("memcpy@plt"):                                                 "memcpy",
		nativeName("scan.constprop.0"):                                           "scan",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	frames := inlinedFrames("1139\n_Z5innerv\n/p/a.cc:3 (discriminator 2)\n_Z5outerv\n/p/x/../a.cc:9")
	if got := fmt.Sprint(frames); got != "[{outer /p/a.cc 9 false false} {inner /p/a.cc 3 false false}]" {
		t.Error(got)
	}
}

func TestDamagedTextGivesOnlyWholeStacks(t *testing.T) {
	source := Source{Hertz: 1, Home: "/my project", Run: func(...string) (string, error) { return "", errors.New("not installed") }}
	property.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]string{"perf", "jfr", "stacks", "pprof"}).Draw(t, "format")
		text := perfText + jfrText
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		raw, err := Read(format, text[:from]+rapid.String().Draw(t, "noise")+text[rapid.IntRange(from, len(text)).Draw(t, "to"):], source)
		if err != nil {
			return
		}
		focused := raw.Focus(nil, nil, 0)
		for _, sample := range focused.Samples {
			if len(sample.Frames) == 0 || !(focused.Busy > 0 && focused.Busy <= 1) {
				t.Fatalf("%+v", focused)
			}
		}
	})
}
