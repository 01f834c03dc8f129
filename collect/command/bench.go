package command

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"benchpub/internal/process"
	"benchpub/internal/scrub"
	"benchpub/internal/shell"
)

// A bench runs one command at a time. Output goes to files, so that no goroutine competes with the command to drain it.
type bench struct {
	Options
	log io.Writer
	// Hooks have a group of their own, so that a server which --setup started survives a command's timeout.
	commands, hooks *process.Group
	stdout, stderr  *os.File
	closers         []func()
}

// cost is what one run took.
type cost struct {
	wall, cpu time.Duration
	// peak is in bytes, and 0 where the system does not tell.
	peak  int64
	state *os.ProcessState
}

func newBench(options Options, log io.Writer) (_ *bench, err error) {
	b := &bench{Options: options, log: log}
	defer func() {
		if err != nil {
			_ = b.close()
		}
	}()
	if info, err := os.Stat(b.Input); b.Input != "" && (err != nil || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("--input %s is not a file that can be read again for every run", b.Input)
	}
	for _, group := range []**process.Group{&b.commands, &b.hooks} {
		if *group, err = process.NewGroup(); err != nil {
			return nil, err
		}
		b.closers = append(b.closers, (*group).Close)
	}
	if len(b.CPUs) > 0 { // Tried now, so that a wrong list is bad usage and not a failed measurement.
		argv := b.inShell("exit")
		if err := process.Run(context.Background(), exec.Command(argv[0], argv[1:]...), process.Options{CPUs: b.CPUs}); err != nil {
			return nil, fmt.Errorf("--cpus: %w", err)
		}
	}
	if b.stderr, err = b.spool(); err != nil {
		return nil, err
	}
	if b.CompareOutput || b.ShowOutput {
		b.stdout, err = b.spool()
	}
	return b, err
}

// spool makes a temporary file that, on Unix, not even a killed run leaves behind.
func (b *bench) spool() (*os.File, error) {
	file, err := os.CreateTemp("", "benchpub-output-")
	if err == nil {
		os.RemoveAll(file.Name())
		b.closers = append(b.closers, func() { file.Close(); os.RemoveAll(file.Name()) })
	}
	return file, err
}

func (b *bench) close() error {
	for _, release := range b.closers {
		release()
	}
	return nil
}

func (b *bench) inShell(line string) []string {
	if b.Shell == "" {
		return shell.Command(line)
	}
	return []string{b.Shell, "-c", line}
}

// command prepares argv with its output going to the emptied spools.
func (b *bench) command(argv []string) (*exec.Cmd, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = b.stderr
	if b.stdout == nil {
		return cmd, empty(b.stderr)
	}
	cmd.Stdout = b.stdout
	return cmd, errors.Join(empty(b.stderr), empty(b.stdout))
}

func empty(file *os.File) error {
	_, err := file.Seek(0, io.SeekStart)
	return errors.Join(err, file.Truncate(0))
}

// run measures one run of argv. Any exit code is a result, not an error.
func (b *bench) run(ctx context.Context, argv []string) (cost, error) {
	cmd, err := b.command(argv)
	if err != nil {
		return cost{}, err
	}
	if b.Input != "" { // Opened anew, since --prepare may have replaced it.
		input, err := os.Open(b.Input)
		if err != nil {
			return cost{}, err
		}
		defer input.Close()
		cmd.Stdin = input
	}
	child, began, err := launch(cmd, b.commands, process.Options{CPUs: b.CPUs})
	if err != nil {
		return cost{}, err
	}
	disarm := b.commands.KillOnCancel(ctx)
	state, err := child.Wait()
	wall := time.Since(began)
	disarm()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return cost{}, err
	}
	b.showOutput()
	return cost{wall: wall, cpu: state.UserTime() + state.SystemTime(), peak: peakBytes(state), state: state}, nil
}

// hook runs a line that is not measured.
func (b *bench) hook(ctx context.Context, flag, line string) error {
	if line == "" {
		return nil
	}
	cmd, err := b.command(b.inShell(line))
	if err != nil {
		return err
	}
	// What a hook leaves running keeps its standard output, which must not be the file that gets compared.
	cmd.Stdout = nil
	if b.ShowOutput {
		cmd.Stdout = b.stderr
	}
	if err := b.hooks.Start(cmd, process.Options{}); err != nil {
		return err
	}
	defer b.hooks.KillOnCancel(ctx)()
	if err := cmd.Wait(); err != nil {
		b.showErrors(flag)
		return fmt.Errorf("%s failed: %w", flag, err)
	}
	b.showOutput()
	return nil
}

func (b *bench) showOutput() {
	if !b.ShowOutput {
		return
	}
	for _, file := range []*os.File{b.stdout, b.stderr} {
		size, _ := file.Seek(0, io.SeekCurrent)
		_, _ = io.Copy(b.log, io.NewSectionReader(file, 0, size))
	}
}

// showErrors prints the end of the last command's standard error. It goes to the terminal only, never into the run.
func (b *bench) showErrors(who string) {
	const size = 2048
	end, _ := b.stderr.Seek(0, io.SeekEnd)
	if tail, _ := io.ReadAll(io.NewSectionReader(b.stderr, max(0, end-size), size)); len(tail) > 0 {
		fmt.Fprintf(b.log, "\n%s printed:\n%s\n", who, scrub.Secrets(strings.TrimSpace(strings.ToValidUTF8(string(tail), "?"))))
	}
}

func digest(file *os.File) (string, error) {
	hash := sha256.New()
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	_, err := io.Copy(hash, file)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}
