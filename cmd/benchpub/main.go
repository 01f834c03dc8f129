// Benchpub measures, judges and publishes benchmarks.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"benchpub/internal/config"
	"benchpub/internal/scrub"
	"benchpub/site/publish"
	"benchpub/site/text"
	"benchpub/transform/history"
)

// exitCode is an error that only sets the exit code: its command has said all there is to say.
type exitCode int

const (
	exitRegressed     exitCode = 1
	exitFailure       exitCode = 2
	exitNotComparable exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// app is what every command shares. Data goes to stdout; progress and warnings to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	results        string
	inputFormat    string
	config         *config.Config
	// published is the published branch, while a command works on that.
	published *publish.Reader
	// stored reads the history once.
	stored func() (*history.History, error)
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(a.stderr, "warning:", scrub.Secrets(warning))
	}
}

// note tells the terminal what no file or report may hold.
func (a *app) note(notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(a.stderr, "note:", text.Printable(scrub.Secrets(note)))
	}
}

func main() {
	os.Exit(run(os.Args[1:], &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}))
}

func run(args []string, a *app) int {
	root := rootCommand(a)
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(a.stderr, "benchpub:", scrub.Secrets(err.Error()))
	return int(exitFailure)
}

// interruptible returns a context that Ctrl-C cancels, for a command that must
// clean up. A second Ctrl-C ends the process at once, as the first does for other commands.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
