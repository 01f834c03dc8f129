package action

import (
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

func TestANodeJobUsesTheProjectsOwnTools(t *testing.T) {
	type files = map[string]string
	const manifest = `{"devDependencies": {"vitest": "4"}}`
	for name, c := range map[string]struct {
		folder string
		files  files
		want   []string
	}{
		"no lock file": {"", files{"package.json": manifest}, []string{"node-version: 24", "npm install --no-package-lock"}},
		"an ignored lock file": {
			"", files{"package.json": manifest, "package-lock.json": "", ".gitignore": "package-lock.json"},
			[]string{"npm install --no-package-lock"},
		},
		"a pinned Node and pnpm": {
			"", files{"package.json": `{"packageManager": "pnpm@9.1.0"}`, "pnpm-lock.yaml": "", ".nvmrc": "26"},
			[]string{`node-version-file: ".nvmrc"`, "npm install --global pnpm@9\n", "pnpm install --frozen-lockfile"},
		},
		"an old pnpm lock file":   {"", files{"package.json": manifest, "pnpm-lock.yaml": "lockfileVersion: '6.0'"}, []string{"pnpm@8\n"}},
		"Yarn 1":                  {"", files{"package.json": manifest, "yarn.lock": ""}, []string{"npm install --global yarn\n", "yarn install"}},
		"Yarn 4":                  {"", files{"package.json": `{"packageManager": "yarn@4.5.0"}`, "yarn.lock": ""}, []string{"corepack", "yarn install"}},
		"Bun":                     {"", files{"package.json": manifest, "bun.lock": ""}, []string{"oven-sh/setup-bun", "bun install"}},
		"versions of other tools": {"", files{"package.json": manifest, ".tool-versions": "python 3.13"}, []string{"node-version: 24"}},
		"a package of a workspace": {
			"packages/a", files{"package.json": "{}", "package-lock.json": "", ".node-version": "22", "packages/a/package.json": manifest},
			[]string{`node-version-file: ".node-version"`, `{ run: npm ci, working-directory: "." }`},
		},
		"a package below": {
			"", files{"docs/package.json": "{}", "web/package.json": manifest, "web/package-lock.json": "", "web/.nvmrc": "22"},
			[]string{`node-version-file: "web/.nvmrc"`, `{ run: npm ci, working-directory: "web" }`},
		},
	} {
		top := t.TempDir()
		testkit.Git(t, top, "init", "-q")
		for file, text := range c.files {
			testkit.WriteFile(t, top, file, text)
		}
		project := Project{Dir: filepath.Join(top, c.folder), Harnesses: []string{"vitest"}, Action: "o/benchpub@v1"}
		_, text, err := Workflow(t.Context(), project)
		for _, want := range c.want {
			if err != nil || !strings.Contains(string(text), want) {
				t.Errorf("%s: %v: want %q in\n%s", name, err, want, text)
			}
		}
	}
}
