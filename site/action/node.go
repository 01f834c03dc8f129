package action

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/checkout"
)

// A nodeInstaller is a package manager, as its lock file gives it away.
type nodeInstaller struct {
	lockFile, install string
	// setup returns the step that provides it, where Node does not.
	setup func(manifest, lock string) string
}

var nodeInstallers = []nodeInstaller{
	{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", setUpPnpm},
	{"yarn.lock", "yarn install", setUpYarn},
	{"bun.lock", "bun install --frozen-lockfile", setUpBun},
	{"bun.lockb", "bun install --frozen-lockfile", setUpBun},
	{"package-lock.json", "npm ci", nil},
	{"npm-shrinkwrap.json", "npm ci", nil},
}

var (
	pinnedManager = regexp.MustCompile(`"packageManager"\s*:\s*"(\w+)@(\d+)`)
	pnpmLockMajor = regexp.MustCompile(`(?m)^lockfileVersion: ['"]?(\d+)`)
	toolsNameNode = regexp.MustCompile(`(?m)^node(js)?\s`)
)

// setUpPnpm installs the major version that the project pins, or else one that reads its lock file.
func setUpPnpm(manifest, lock string) string {
	major := "10"
	if found := pnpmLockMajor.FindStringSubmatch(lock); found != nil && found[1] == "5" {
		major = "7"
	} else if found != nil && found[1] == "6" {
		major = "8"
	}
	if found := pinnedManager.FindStringSubmatch(manifest); found != nil && found[1] == "pnpm" {
		major = found[2]
	}
	return "run: npm install --global pnpm@" + major
}

// setUpYarn installs Corepack for a pinned Yarn, since Node has none from version 25.
func setUpYarn(manifest, _ string) string {
	if found := pinnedManager.FindStringSubmatch(manifest); found != nil && found[2] != "1" {
		return "run: npm install --global --force corepack"
	}
	return "run: npm install --global yarn"
}

func setUpBun(_, _ string) string { return "uses: oven-sh/setup-bun@v2" }

// nodeProject is a folder of a checkout. Its paths lead from the checkout's top, as those of a workflow do.
type nodeProject struct {
	top, folder string
	files       []string
}

// nodeSteps give a job the project's own Node and package manager, and install its dependencies.
func nodeSteps(ctx context.Context, dir, folder string) ([]string, error) {
	top, err := checkout.Git{Dir: dir}.Top(ctx)
	if err != nil {
		return nil, err
	}
	// A runner has none of the files that git ignores, and some projects ignore their lock file.
	listed, err := checkout.Git{Dir: top}.Run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	p := nodeProject{top: top, folder: path.Clean(folder), files: strings.Split(listed, "\x00")}
	p.folder = p.packageFolder()
	return append([]string{p.setUpNode()}, p.install()...), nil
}

func (p nodeProject) has(folder, name string) bool {
	return slices.Contains(p.files, path.Join(folder, name))
}

func (p nodeProject) read(folder, name string) string {
	text, _ := os.ReadFile(filepath.Join(p.top, folder, name)) // What is missing pins nothing.
	return string(text)
}

// upwards lists the project's folder and those above it, since a workspace keeps its lock file at its root.
func (p nodeProject) upwards() []string {
	folders := []string{p.folder}
	for folder := p.folder; folder != "."; {
		folder = path.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// packageFolder is the nearest folder with a package.json: this one, one above, or else the first below that names vitest.
func (p nodeProject) packageFolder() string {
	for _, folder := range p.upwards() {
		if p.has(folder, "package.json") {
			return folder
		}
	}
	for _, file := range p.files {
		isBelow := p.folder == "." || strings.HasPrefix(file, p.folder+"/")
		if isBelow && path.Base(file) == "package.json" && strings.Contains(p.read(".", file), `"vitest"`) {
			return path.Dir(file)
		}
	}
	return p.folder
}

func (p nodeProject) setUpNode() string {
	const step = "{ uses: actions/setup-node@v4, with: { %s } }"
	for _, folder := range p.upwards() {
		for _, name := range []string{".nvmrc", ".node-version", ".tool-versions"} {
			if p.has(folder, name) && (name != ".tool-versions" || toolsNameNode.MatchString(p.read(folder, name))) {
				return fmt.Sprintf(step, "node-version-file: "+strconv.Quote(path.Join(folder, name)))
			}
		}
	}
	return fmt.Sprintf(step, "node-version: 24")
}

func (p nodeProject) install() []string {
	for _, folder := range p.upwards() {
		for _, installer := range nodeInstallers {
			if !p.has(folder, installer.lockFile) {
				continue
			}
			install := runIn(folder, installer.install)
			if installer.setup == nil {
				return []string{install}
			}
			return []string{installer.setup(p.read(folder, "package.json"), p.read(folder, installer.lockFile)), install}
		}
	}
	return []string{runIn(p.folder, "npm install --no-package-lock")}
}

func runIn(folder, command string) string {
	return fmt.Sprintf("{ run: %s, working-directory: %s }", command, strconv.Quote(folder))
}
