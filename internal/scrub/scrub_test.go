package scrub

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"benchpub/schemas"
)

var anyMarker = lazy(`\[hidden:[0-9a-f]{8}\]`)

// outline spells every marker as #.
func outline(text string) string { return anyMarker().ReplaceAllString(text, "#") }

func withEnvironment(t *testing.T, variables ...string) {
	before := environment
	replacer := secretsOf(variables)
	environment = func() *strings.Replacer { return replacer }
	t.Cleanup(func() { environment = before })
}

func TestOrdinaryCommandsStayReadable(t *testing.T) {
	withEnvironment(t)
	for _, line := range []string{
		"gzip -6 README.md", "sleep 0.1", "tar -xzf linux-6.1.tar.gz", "./target/release/mytool --threads 8 data/big_input.json",
		"rg -n --no-ignore foo src/", "find . -name '*.go' | wc -l", "OMP_NUM_THREADS=4 python3 train.py --batch-size=32",
		"cargo build --release", "make -j4 clean && make -j4", "head -c 1000000 /dev/urandom > /dev/null", "pigz -p 4 enwik8",
		"java -Xmx2g -jar build/app.jar", "curl -s http://localhost:8080/api/search?limit=10", "sh -c 'sort -n input.txt 2>&1'",
		"gcc -O2 -march=native -std=c++17 main.c", "xz -9e big.tar", "sort -u -k2,2n in.txt", "mkdir -p out/build", "grep -rn TODO .",
		"python -c 'import numpy'", "docker run --rm alpine:3.19 true", "awk '{print $1}' a.txt", "sqlite3 a.db 'SELECT count(*) FROM users'",
		"ffmpeg -i in.mp4 -c:v libx264 out.mp4", "tool --pin 3",
		"go test -run=none -count 1 ./...", "xz -T0 -9 big.tar #2", "myparser_v2", "Old Frobnicator (no cache)", `.\bin\tool.exe C:\data\in.csv`,
	} {
		if got := Command(line); got != line {
			t.Errorf("Command(%q) = %q", line, got)
		}
	}
}

func TestCommandsLoseWhatIsNotKnownToBeHarmless(t *testing.T) {
	withEnvironment(t, "DEPLOY_TOKEN=Zq81xv0pLm")
	for line, want := range map[string]string{
		"curl -s -u ann:x7Kq https://api.shop.test/v1":         "curl -s -u # https://#/v1",
		"mysql -h db.shop.test -u app -pletmein -e 'select 1'": "mysql -h # -u # -p# -e 'select 1'",
		"redis-cli -a test ping":                               "redis-cli -a # ping",
		"redis-cli auth swordfish":                             "redis-cli auth #",
		"curl -H 'X-Api-Token: simple' x":                      "curl -H '#: #' x",
		"curl -H 'Authorization: Bearer Zq81xv0pLm'":           "curl -H 'Authorization: Bearer $DEPLOY_TOKEN'",
		"DB_PASS=4711abc PGHOST=db9 ./query":                   "DB_PASS=# PGHOST=# ./query",
		"tool --password='correct simple words' --user=test":   "tool --password=# --user=#",
		"tool --password test --pin 48151623 Summer2024":       "tool --password # --pin # #",
		"tool --pin 4821 test:1234 ann:1.2":                    "tool --pin # # #",
		"ssh ann@build9 ls":                                    "ssh # ls",
		"/home/ann/acme-buyout/bin/tool /srv/acme/in.csv":      "/home/#/#/bin/tool /#/#/in.csv",
		"psql postgres://app:test@10.0.0.7:5432/main?key=k9x2": "psql postgres://#@#:5432/main?key=#",
		"s3 wJalr/K7MD/bPx my-secret-key":                      "s3 # #",
	} {
		got := Command(line)
		if outline(got) != want || Command(got) != got {
			t.Errorf("Command(%q) = %q, want %q, and then %q", line, got, want, Command(got))
		}
	}
}

func TestOutputKeepsItsSense(t *testing.T) {
	withEnvironment(t, "STRIPE_KEY=live_4eC39HqLyjWDarjt", "DATABASE_URL=postgres://app:pl4nted@db/x", "POSTGRES_PASSWORD=postgres", "PWD=/srv/x9")
	for text, want := range map[string]string{
		"exit status 1":                                                   "exit status 1",
		"panic: assignment to entry in nil map":                           "panic: assignment to entry in nil map",
		`strconv.Atoi: parsing "x7Kq": invalid syntax`:                    `strconv.Atoi: parsing "…": invalid syntax`,
		"panic: runtime error: index out of range [5] with length 3":      "panic: runtime error: index out of range [5] with length 3",
		"parse_test.go:41: unexpected EOF after 120 ms":                   "parse_test.go:41: unexpected EOF after 120 ms",
		"java.lang.IllegalStateException: queue is full":                  "java.lang.IllegalStateException: queue is full",
		"dial tcp 10.1.2.3:6379: connect: connection refused":             "dial tcp …: connect: connection refused",
		"login failed: live_4eC39HqLyjWDarjt pl4nted on postgres":         "login failed: $STRIPE_KEY $DATABASE_URL on postgres",
		"bad password: simple for ann@shop.test, swordfish x7Kq":          "bad password: … for …, …",
		"open /home/ann/merger/data.csv: no such file or directory":       "open …/data.csv: no such file or directory",
		`BenchmarkFrob failed on {"token":"simple"} and token=simple now`: `BenchmarkFrob failed on {"…"} and token=… now`,
	} {
		if got := Output(text, "BenchmarkFrob"); got != want || Output(got, "BenchmarkFrob") != got {
			t.Errorf("Output(%q) = %q, want %q, and then %q", text, got, want, Output(got, "BenchmarkFrob"))
		}
	}
}

func TestNamesAreKept(t *testing.T) {
	withEnvironment(t)
	for _, name := range []string{"Hash/password=long", "GET /home/feed", "Valid/ann@shop.test", "Parse/http://a.test/x", "Walk/root"} {
		records := []schemas.Record{{Case: name, Target: name, Metric: name}}
		if Records(records); records[0].Case != name || records[0].Target != name || records[0].Metric != name {
			t.Errorf("%q became %+v", name, records[0])
		}
	}
}

func TestNamesLoseOnlyTheirPasswords(t *testing.T) {
	withEnvironment(t)
	name := func(password string) string { return Name("test_query[postgres://app:" + password + "@db/x]") }
	if got := name("x7Kq"); outline(got) != "test_query[postgres://#@db/x]" || got == name("y8Lr") || Name(got) != got {
		t.Errorf("got %q, and then %q", got, Name(got))
	}
	if follows := Successor("test_query[postgres://db/x]"); !follows(name("x7Kq")) {
		t.Error("the name that version 1 stored does not lead to today's")
	}
}

func TestAHomeFolderIsWithheldWhereverItLies(t *testing.T) {
	withEnvironment(t)
	t.Setenv("HOME", "/srv/ann/")
	t.Setenv("USERPROFILE", "/srv/ann/")
	if got, want := Text("from /srv/ann/in.csv, /srv/ann and /srv/annex"), "from ~/in.csv, ~ and /srv/annex"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !Successor("cat ~/in.csv")(Command("cat /srv/ann/in.csv")) {
		t.Error("the name that version 1 stored does not lead to today's")
	}
}

func TestValues(t *testing.T) {
	withEnvironment(t, "MY_TOKEN=Zq81xv0pLm")
	for _, c := range [][3]string{
		{"codec", "frobnicate-9", "frobnicate-9"}, {"key", "int", "int"}, {"max_tokens", "4096", "4096"}, {"password_length", "12", "12"},
		{"resource_pass", "tuned", "tuned"}, {"route", "/home/feed", "/home/feed"}, {"module", "x/text@v0.3.0", "x/text@v0.3.0"},
		{"password", "long", "#"}, {"apiKey", "1234", "#"}, {"db_pass", "x7Kq", "#"}, {"PGPASSWORD", "x", "#"}, {"key", "4eC39HqLyjWDarjt", "#"},
		{"anything", "Zq81xv0pLm", "$MY_TOKEN"}, {"url", "postgres://app:x@db.shop.test/x", "postgres://#@#/x"},
		{"header", "Authorization: Bearer x7Kq", "Authorization: Bearer #"}, {"header", "X-Api-Key:x7Kq", "X-Api-Key:#"},
		{"body", `{"n":1,"password": "x7 Kq"}`, `{"n":1,"password": "#"}`}, {"as", "ghp_" + strings.Repeat("x7Kq", 9), "#"},
		{"header", "Accept: text/html", "Accept: text/html"}, {"image", "redis:7.2", "redis:7.2"},
		{"dsn", "app:x7Kq@tcp(db:3306)/x", "#/x"}, {"dsn", "port=5 password=x7Kq", "port=5 password=#"}, {"file", "/home/ann/a.csv", "/home/#/a.csv"},
	} {
		if got := Value(c[0], c[1]); outline(got) != c[2] || Value(c[0], got) != got {
			t.Errorf("Value(%q, %q) = %q, want %q, and then %q", c[0], c[1], got, c[2], Value(c[0], got))
		}
	}
}

func TestKeptWordsShowAlsoInEarlierNames(t *testing.T) {
	withEnvironment(t)
	const line = "curl -u frob https://api.shop.test/widgets"
	stored := Command(line)
	Keep([]string{"frob", "api.shop.test", "widgets"})
	defer Keep(nil)
	if Command(line) != line || Name(stored) != line || !Successor(stored)(line) {
		t.Errorf("now %q; stored as %q, and read as %q", Command(line), stored, Name(stored))
	}
	if web := "https://api.shop.test/a/b"; Repository(web) != web || Repository("https://git.shop.test/a/b") != "" {
		t.Error("only a host that is kept may be a repository's")
	}
}

func TestFormerNamesFindTheirSuccessors(t *testing.T) {
	withEnvironment(t)
	for former, now := range map[string]string{
		Command("curl https://[host]/search"):                 Command("curl https://ann:x7Kq@api.shop.test/search"),
		Command("PGPASSWORD=*** ~/bin/tool -u ann:x"):         Command("PGPASSWORD=x7Kq /home/ann/bin/tool -u ann:x"),
		upgradeCommand("scp a.txt [e-mail]:/srv"):             Command("scp a.txt ann@shop.test:/srv"),
		upgradeCommand("java -Ddb.password=*** -jar app.jar"): Command("java -Ddb.password=x7Kq -jar app.jar"),
		upgradeCommand("sh -c 'frob --x9y=a:~/b'"):            Command("sh -c 'frob --x9y=a:/home/ann/b'"),
		"Hash/password=***":                                   "Hash/password=long",
		"http_req_duration{url:http://[host]/x} #1a2b":        Text("http_req_duration{url:http://shop.test/x}"),
	} {
		if follows := Successor(former); follows == nil || !follows(now) || follows(now+" -v") {
			t.Errorf("%q does not lead to %q alone", former, now)
		}
	}
	if upgradeCommand("scp a.txt [e-mail]:/one") == upgradeCommand("scp a.txt [e-mail]:/two") {
		t.Error("two former names became one")
	}
	if line := "cat ~ann/x.txt"; upgradeCommand(line) != Command(line) {
		t.Errorf("%q had no mask, and became %q", line, upgradeCommand(line))
	}
	if Successor("gzip -6 README.md") != nil {
		t.Error("a name that lost nothing has no successor")
	}
}

func TestWarningsNameNoFolder(t *testing.T) {
	withEnvironment(t)
	got := Warning(`/home/ann/my files/new.txt:16: "x7Kq ns/op" of "BenchmarkFrob" is no number`, "BenchmarkFrob")
	if want := `…/new.txt:16: "… ns/op" of "BenchmarkFrob" is no number`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever signs surround it, a secret never shows, different texts stay different, and a second cleaning changes nothing.
func TestRandomTextKeepsNoSecretAndStaysDistinct(t *testing.T) {
	withEnvironment(t)
	rng := rand.New(rand.NewPCG(14, 0))
	pieces := []string{" ", " ", " ", "-", "--", "-x ", "=", ":", "/", "'", `"`, "@", "{", "}", ",", "?", "&", "|", ";", "(", ")", "[", "]", `\`, "\n",
		"http://", "file", "run", "42", "DB_NAME=", "<", ">", "$", "é"}
	some := func() (text string) {
		for range rng.IntN(5) {
			text += pieces[rng.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		before, after := "tool -v "+some(), some()
		if isProgram := strings.ContainsAny(before, "|;&"); isProgram {
			continue
		}
		one, other := fmt.Sprintf("Qz%dxv", 1000+rng.IntN(1000)), "Jx7wq9"
		command, output := Command(before+one+after), Output(before+one+after)
		if strings.Contains(command+output, one[1:]) || command == Command(before+other+after) {
			t.Fatalf("%q gives %q and %q", before+one+after, command, output)
		}
		if Output(output) != output {
			t.Fatalf("%q gives %q, and then %q", before+one+after, output, Output(output))
		}
	}
}
