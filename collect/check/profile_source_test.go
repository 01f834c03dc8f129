package check

import (
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/stacks"
	"benchpub/internal/testkit"
)

func TestFunctionAt(t *testing.T) {
	// The function begins at @, was seen running at !, and ends at $.
	for function, marked := range map[string]string{
		"p.(*T).Walk":       "func other() {\n\tWalk(1)\n}\n@func (t *T) Walk(n int) {\nloop:\n\tif n > 0 {\n\t\tWalk(n - 1)!\n\t}\n}$\nfunc last() {}\n",
		"p.Parse.func1":     "@func Parse() {\n\teach(func() {\n\t\twork()!\n\t})\n}$\n",
		"m.Parser.parse":    "class Parser(Base):\n    @@cache\n@    def parse(\n        self,\n    ):\n        work()!$\n    def other(self): pass\n",
		"parse":             "const a = 1;\n@export const parse = (text) =>!\n  text.split();$\nconst b = 2;\n",
		"(anonymous in a)":  "x();\n@bench('a', () => {!\n  work();\n});$\ny();\n",
		"crate::sum":        "impl A {\n@    pub fn sum<T>(x: T) -> u64\n    where\n        T: Copy,\n    {\n        work()!\n    }$\n}\n",
		"ns::Text::size":    "int\n@Text::size() const\n{\n  return 1;!\n}$\nint b;\n",
		"sample.Text.count": "class Text {\n@    int count(int n) {\n        return count(n - 1);!\n    }$\n}\n",
	} {
		marked = strings.ReplaceAll(marked, "@@", "\x00")
		clean := strings.NewReplacer("@", "", "!", "", "$", "", "\x00", "@").Replace
		lineOf := func(mark string) int { return 1 + strings.Count(marked[:strings.Index(marked, mark)], "\n") }
		line, code := functionAt(clean(marked), lineOf("!"), function)
		want := clean(marked[strings.Index(marked, "@"):strings.Index(marked, "$")]) + "\n"
		if line != lineOf("@") || withoutLayout(code) != withoutLayout(want) {
			t.Errorf("%s: line %d, %q; want line %d, %q", function, line, code, lineOf("@"), want)
		}
	}
}

func TestFramesKeepNothingPrivate(t *testing.T) {
	harness, _ := loadHarness("jmh")
	side := func(body string) *Side {
		s := &Side{Root: t.TempDir(), workspace: &Workspace{harness: harness}, digests: map[string]string{}}
		for name, text := range map[string]string{
			"tool/go.mod": "module git.shop.test/tool\n", "tool/a.go": "func A() {\n" + body + "\n}\nfunc B() {\n}\n",
			"src/main/java/shop/Cart.java": "class Cart {\n  int sum() {\n  }\n}\n", "node_modules/x/index.js": "",
		} {
			testkit.WriteFile(t, s.Root, name, text)
			s.digests[name] = text
		}
		return s
	}
	head := side("\tslow()")
	index := newSourceIndex(head, side("\tfast()"))
	type frame = stacks.Frame
	at := func(function, file string, line int) frame { return frame{Function: function, File: file, Line: line} }
	for given, want := range map[frame]frame{
		at("tool.A", "git.shop.test/tool/a.go", 2):        {Function: "tool.A", File: "tool/a.go", Line: 1, Own: true, Changed: true},
		at("tool.B", "git.shop.test/tool@v0.0.0/a.go", 5): {Function: "tool.B", File: "tool/a.go", Line: 4, Own: true},
		at("shop.Cart.sum", "shop/Cart.class", 3):         {Function: "shop.Cart.sum", File: "src/main/java/shop/Cart.java", Line: 2, Own: true},
		at("java.List.get", "java/List.class", 3):         at("java.List.get", "", 0),
		at("f", "/home/ann/secret-client/lib.py", 3):      at("f", "lib.py", 0),
		at("f", "<login ann:x7Kq>", 3):                    at("f", "", 0),
		at("https://ann:x7Kq@shop.test/", "", 0):          at("(unnamed)", "", 0),

		at("f", filepath.Join(head.Root, "node_modules/x/index.js"), 1): at("f", "index.js", 0),
	} {
		if got := index.frame(given); got != want {
			t.Errorf("%+v gives %+v, want %+v", given, got, want)
		}
	}
}
