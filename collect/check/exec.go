package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/process"
	"benchpub/internal/shell"
)

// Output goes to files, so that nothing competes with a benchmark to drain it, and no amount of it fills memory.
type output struct{ stdout, stderr *os.File }

func (w *Workspace) newOutput() (o output, err error) {
	if o.stdout, err = os.CreateTemp(w.temp, "stdout-"); err != nil {
		return o, err
	}
	o.stderr, err = os.CreateTemp(w.temp, "stderr-")
	return o, err
}

func (o output) remove() {
	for _, file := range []*os.File{o.stdout, o.stderr} {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}

// tail returns the last lines of both streams, which is where tools say what went wrong.
func (o output) tail() string {
	const mostBytes, mostLines = 4000, 30
	var parts []string
	for _, file := range []*os.File{o.stdout, o.stderr} {
		size, _ := file.Seek(0, io.SeekEnd)
		text, _ := io.ReadAll(io.NewSectionReader(file, max(size-mostBytes, 0), mostBytes))
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		// Events for machines, such as Cargo's, repeat what the other stream tells people.
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, "}") && strings.Contains(line, `":`) })
		parts = append(parts, lines[max(len(lines)-mostLines, 0):]...)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

func (s *Side) getenv(name string) string {
	for _, entry := range slices.Backward(s.env) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// prepended sets a search path of the side to begin with these folders.
func (s *Side) prepended(name string, folders ...string) string {
	all := distinct(slices.Concat(folders, filepath.SplitList(s.getenv(name))))
	return name + "=" + strings.Join(all, string(filepath.ListSeparator))
}

// lookPath finds a program on the side's PATH, which may differ from ours.
func (s *Side) lookPath(dir, name string) (string, error) {
	if filepath.IsAbs(name) {
		return name, nil
	}
	if filepath.Base(name) != name {
		return filepath.Join(dir, name), nil
	}
	for _, folder := range filepath.SplitList(s.getenv("PATH")) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH: install it to run these benchmarks", name)
}

func (s *Side) command(dir string, argv []string, o output) (*exec.Cmd, error) {
	program, err := s.lookPath(dir, argv[0])
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, o.stdout, o.stderr
	cmd.Env = append(slices.Clone(s.env), "PWD="+dir)
	vars := s.variables(nil)
	for name, value := range s.workspace.harness.Env {
		cmd.Env = append(cmd.Env, vars.expand([]string{name + "=" + value})...)
	}
	return cmd, nil
}

// capture runs a command that is not timed, and returns the start of what it printed.
func (s *Side) capture(ctx context.Context, dir string, argv []string) (string, error) {
	const mostBytes = 64 << 20
	o, err := s.workspace.newOutput()
	if err != nil {
		return "", err
	}
	defer o.remove()
	cmd, err := s.command(dir, argv, o)
	if err != nil {
		return "", err
	}
	if err := process.Run(ctx, cmd, process.Options{}); err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%s failed (%w):\n%s", commandName(argv), err, o.tail()))
	}
	text, err := io.ReadAll(io.NewSectionReader(o.stdout, 0, mostBytes))
	return strings.TrimSpace(string(text)), err
}

// commandName is a program with its subcommand, such as "go test".
func commandName(argv []string) string {
	switch {
	case len(argv) == 3 && slices.Equal(argv, shell.Command(argv[2])):
		return "the shell command"
	case len(argv) > 1 && strings.Trim(argv[1], "abcdefghijklmnopqrstuvwxyz") == "":
		return filepath.Base(argv[0]) + " " + argv[1]
	}
	return filepath.Base(argv[0])
}

// runAlone runs a command in a group that outlives it, which spares every round the start of a guard process.
// Whatever the command leaves running is ended, since it would disturb the other side.
func runAlone(ctx context.Context, group *process.Group, cmd *exec.Cmd) error {
	if err := group.Start(cmd, process.Options{}); err != nil {
		return err
	}
	disarm := group.KillOnCancel(ctx)
	err := cmd.Wait()
	disarm()
	group.Kill()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}
