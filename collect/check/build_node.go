package check

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// installs recognises a --build command that brings its own node_modules.
var installs = regexp.MustCompile(`\b((npm|pnpm|yarn|bun)\s+(ci|i|install)\b|yarn\s*($|[&;]|--))`)

// installers restore the dependencies that a lock file pins.
var installers = map[string][]string{
	"package-lock.json":   {"npm", "ci", "--prefer-offline", "--no-audit", "--no-fund"},
	"pnpm-lock.yaml":      {"pnpm", "install", "--frozen-lockfile", "--prefer-offline"},
	"yarn.lock":           {"yarn", "install"},
	"bun.lockb":           {"bun", "install", "--frozen-lockfile"},
	"npm-shrinkwrap.json": {"npm", "ci", "--prefer-offline", "--no-audit", "--no-fund"},
	"bun.lock":            {"bun", "install", "--frozen-lockfile"},
}

func buildNode(_ context.Context, _ *Side, p project) ([]*program, error) {
	return []*program{{name: p.name, dir: p.dir, sources: p.sources}}, nil
}

// isolateNode gives the side node_modules of its own. They lead to the user's, unless the side pins other versions.
func (s *Side) isolateNode(ctx context.Context) error {
	w := s.workspace
	if len(w.options.Command) > 0 {
		preload := strconv.Quote(filepath.Join(w.temp, "drivers", "node", "preload.cjs"))
		s.env = append(s.env, "NODE_OPTIONS=--require "+preload+" "+s.getenv("NODE_OPTIONS"))
	}
	if installs.MatchString(w.options.Build) {
		return nil
	}
	for _, file := range s.files() {
		if err := s.installIfNeeded(ctx, file); err != nil {
			return err
		}
	}
	for _, file := range w.ignored {
		folder := path.Clean(file)
		owner := filepath.Join(s.Root, path.Dir(folder))
		if path.Base(folder) != "node_modules" || !exists(owner) || exists(filepath.Join(s.Root, folder)) {
			continue
		}
		if err := s.mirror(filepath.Join(w.top, folder), filepath.Join(s.Root, folder)); err != nil {
			return err
		}
		if err := s.linkLocalPackages(owner); err != nil {
			return err
		}
	}
	return nil
}

// installIfNeeded acts on a lock file at or above a folder that is built.
func (s *Side) installIfNeeded(ctx context.Context, file string) error {
	w := s.workspace
	folder, name := path.Split(file)
	installer := installers[name]
	governs := func(p project) bool { return strings.HasPrefix(p.name+"/", folder) }
	if installer == nil || !slices.ContainsFunc(s.projects(), governs) {
		return nil
	}
	current, _ := digestFiles(filepath.Join(w.top, file))
	isInstalled := exists(filepath.Join(w.top, folder, "node_modules"))
	// A command's project may have a lock file for some other purpose.
	if isInstalled && current == s.digests[file] || !isInstalled && len(w.options.Command) > 0 {
		return nil
	}
	w.say("installing what %s pins in %s", file, s)
	_, err := s.capture(ctx, filepath.Join(s.Root, folder), installer)
	return err
}

// mirror fills a node_modules folder with links to the packages in another. A link there that leads back into the
// checkout, as a workspace's does, here leads into the side.
func (s *Side) mirror(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		source, copied := filepath.Join(from, name), filepath.Join(to, name)
		switch {
		case name == ".bin" || strings.HasPrefix(name, "@"):
			err = s.mirror(source, copied)
		case strings.HasPrefix(name, ".") && name != ".pnpm" && name != ".prisma": // caches
		case entry.Type().IsRegular():
			err = copyFile(source, copied)
		default:
			err = link(s.redirect(realPath(source)), copied)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linkLocalPackages replaces the copies that some installers make of a file: dependency.
func (s *Side) linkLocalPackages(dir string) error {
	var manifest struct {
		Dependencies    map[string]string `json:"dependencies"`
		DevDependencies map[string]string `json:"devDependencies"`
	}
	text, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	_ = json.Unmarshal(text, &manifest) // Node reports a broken one better.
	for _, dependencies := range []map[string]string{manifest.Dependencies, manifest.DevDependencies} {
		for name, source := range dependencies {
			folder, isLocal := strings.CutPrefix(source, "file:")
			target := filepath.Join(dir, folder)
			if !isLocal || !filepath.IsLocal(name) || !exists(filepath.Join(target, "package.json")) {
				continue
			}
			if err := link(target, filepath.Join(dir, "node_modules", name)); err != nil {
				return err
			}
		}
	}
	return nil
}
