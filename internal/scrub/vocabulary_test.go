package scrub

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The reasons that benchpub itself gives must not lose words when they are stored.
func TestOwnReasonsUseKnownWords(t *testing.T) {
	withEnvironment(t)
	makesReason := regexp.MustCompile(`^(Fail|Unsupported|Skipped|Invalid|TimedOut|OutOfMemory|Lost)$`)
	verb, checked := regexp.MustCompile(`%[-+#.\d\[\]]*[a-zA-Z%]`), 0
	files := token.NewFileSet()
	check := func(node ast.Node) bool {
		literal, isLiteral := node.(*ast.BasicLit)
		if !isLiteral || literal.Kind != token.STRING {
			return true
		}
		text, _ := strconv.Unquote(literal.Value)
		text = strings.Join(strings.Fields(verb.ReplaceAllString(strings.ReplaceAll(text, "%s's", "its"), "1")), " ")
		if checked++; strings.Contains(text, " ") && Output(text) != text {
			t.Errorf("%s: %q is stored as %q: add its words to words.txt", files.Position(literal.Pos()), text, Output(text))
		}
		return true
	}
	err := filepath.WalkDir("../../collect", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if call, isCall := node.(*ast.CallExpr); isCall {
				if function, named := call.Fun.(*ast.SelectorExpr); named && makesReason.MatchString(function.Sel.Name) {
					ast.Inspect(call, check)
				}
			}
		}
		return err
	})
	if err != nil || checked < 20 {
		t.Fatalf("checked %d reasons: %v", checked, err)
	}
}
