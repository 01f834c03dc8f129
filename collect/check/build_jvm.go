package check

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// buildJVM makes a class path of each module that has benchmarks.
func buildJVM(ctx context.Context, s *Side, p project) (programs []*program, err error) {
	modules := map[string][]string{}
	var names []string
	for _, file := range p.sources {
		name := Detection{Projects: s.workspace.harness.Detect.Projects}.project(s.Root, p.name, file)
		modules[name], names = append(modules[name], file), append(names, name)
	}
	classPath := s.mavenClassPath
	if !exists(filepath.Join(p.dir, "pom.xml")) {
		classPath = s.gradleClassPath
	}
	java := "java"
	if home := s.getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	for _, name := range distinct(names) {
		dir := filepath.Join(s.Root, name)
		entries, err := classPath(ctx, p.dir, dir)
		if err = cmp.Or(err, s.requireOwn(entries...)); err != nil {
			return nil, err
		}
		found := &program{name: name, dir: dir, sources: modules[name]}
		found.command = []string{java, "-cp", strings.Join(entries, string(filepath.ListSeparator))}
		if found.digest, err = digestClassPath(entries); err != nil {
			return nil, err
		}
		programs = append(programs, found)
	}
	return programs, nil
}

// wrapper prefers the script by which a project pins its build tool.
func wrapper(dir, script, tool string) []string {
	if exists(filepath.Join(dir, script)) {
		return []string{filepath.Join(dir, script)}
	}
	return []string{tool}
}

func (s *Side) mavenClassPath(ctx context.Context, root, module string) ([]string, error) {
	way, _ := relative(root, module)
	maven := wrapper(root, "mvnw", "mvn")
	_, err := s.step(ctx, root, "maven", variables{"program": maven, "modules": {"--projects", "./" + way, "--also-make"}})
	if err != nil && strings.Contains(err.Error(), "Could not find the selected project in the reactor") {
		_, err = s.step(ctx, module, "maven", variables{"program": maven, "modules": nil})
	}
	if err != nil {
		return nil, err
	}
	target := filepath.Join(module, "target")
	dependencies, err := os.ReadFile(filepath.Join(target, "benchpub.classpath"))
	entries := []string{filepath.Join(target, "test-classes"), filepath.Join(target, "classes")}
	entries = append(entries, filepath.SplitList(string(dependencies))...)
	// A module that Maven takes from its repository is whatever version was last installed there.
	for _, own := range s.mavenArtifacts() {
		for _, entry := range entries {
			if strings.Contains(filepath.ToSlash(entry), own) && strings.HasSuffix(entry, ".jar") && !strings.HasPrefix(entry, s.home) {
				return nil, &IsolationError{s, entry}
			}
		}
	}
	return slices.DeleteFunc(entries, func(entry string) bool { return !exists(entry) }), err
}

// mavenArtifacts returns the folder that each of the side's modules has in a Maven repository.
func (s *Side) mavenArtifacts() (folders []string) {
	for _, file := range s.files() {
		if path.Base(file) != "pom.xml" || elsewhere.MatchString(file) {
			continue
		}
		var pom struct {
			Group       string `xml:"groupId"`
			ParentGroup string `xml:"parent>groupId"`
			Artifact    string `xml:"artifactId"`
		}
		text, _ := os.ReadFile(filepath.Join(s.Root, file))
		decoder := xml.NewDecoder(bytes.NewReader(text))
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // The names are ASCII.
		_ = decoder.Decode(&pom)
		folders = append(folders, "/"+strings.ReplaceAll(cmp.Or(pom.Group, pom.ParentGroup), ".", "/")+"/"+pom.Artifact+"/")
	}
	return folders
}

// gradleClassPath is the one jar that the JMH plugin's task makes.
func (s *Side) gradleClassPath(ctx context.Context, root, module string) ([]string, error) {
	if _, err := s.step(ctx, module, "gradle", variables{"program": wrapper(root, "gradlew", "gradle")}); err != nil {
		return nil, err
	}
	jars, _ := fs.Glob(os.DirFS(module), "build/libs/*-jmh.jar")
	if len(jars) == 0 {
		return nil, errors.New("the task jmhJar left no jar in build/libs")
	}
	return []string{filepath.Join(module, jars[0])}, nil
}

func digestClassPath(entries []string) (string, error) {
	var files []string
	for _, entry := range entries {
		err := filepath.WalkDir(realPath(entry), func(file string, found fs.DirEntry, err error) error {
			if err == nil && !found.IsDir() {
				files = append(files, file)
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return digestFiles(files...)
}
