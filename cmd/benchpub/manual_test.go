package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"benchpub/internal/testkit"
)

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages, anchors := testkit.Manual(t), map[string][]string{}
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, page := range pages {
		for _, heading := range page.Headings {
			anchors[page.Path] = append(anchors[page.Path], strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
		}
	}
	linked := map[string]bool{"README.md": true}
	for _, page := range pages {
		for _, link := range slices.DeleteFunc(page.Links, func(link string) bool { return strings.Contains(link, "://") }) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page.Path
			if file != "" {
				target = filepath.Join(filepath.Dir(page.Path), file)
			}
			if _, err := os.Stat(filepath.Join(testkit.Root(), target)); err != nil || anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s: the link to %s is broken", page.Path, link)
			}
			linked[target] = linked[target] || page.Path == "README.md"
		}
	}
	for _, page := range pages {
		if !linked[page.Path] {
			t.Errorf("the README does not list %s", page.Path)
		}
	}
}

// The live tests run the manual's examples. This covers those too long to run, and the examples in help.
func TestExamplesNameRealCommandsAndFlags(t *testing.T) {
	root := rootCommand(&app{})
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	examples := map[string]string{}
	var gather func(*cobra.Command)
	gather = func(cmd *cobra.Command) {
		examples[cmd.CommandPath()+" --help"] = cmd.Example
		for _, sub := range cmd.Commands() {
			gather(sub)
		}
	}
	gather(root)
	for _, page := range testkit.Manual(t) {
		for _, code := range page.Code {
			if code.Info == "" && !strings.Contains(code.Text, "\n") || strings.HasPrefix(code.Info, "sh") || code.Info == "yaml" {
				examples[page.Path] += code.Text + "\n"
			}
		}
	}
	quoted, call := regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"|\\\n| #.*`), regexp.MustCompile(`(?m)(?:^|[ (])benchpub +([^\n|&;)>]*)`)
	for where, text := range examples {
		for _, match := range call.FindAllStringSubmatch(quoted.ReplaceAllString(text, " X "), -1) {
			if fault := exampleFault(root, strings.Fields(match[1])); fault != "" {
				t.Errorf("%s: %s: %s", where, match[0], fault)
			}
		}
	}
}

func exampleFault(root *cobra.Command, words []string) string {
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err.Error()
	}
	if cmd.HasSubCommands() && len(rest) > 0 && rest[0][0] != '-' {
		if rest[0] == strings.ToUpper(rest[0]) { // a placeholder, such as SUITE
			return ""
		}
		return "no such command"
	}
	cmd.InitDefaultHelpFlag()
	for _, word := range rest {
		if strings.Trim(word, "[") == "--" { // the rest is the user's command
			break
		}
		name, isFlag := strings.CutPrefix(strings.Trim(word, "[]"), "--")
		if name, _, _ = strings.Cut(name, "="); isFlag && name != "" && cmd.Flag(name) == nil {
			return "no flag --" + name
		}
	}
	return ""
}
