//go:build js && wasm

// Viewer is package viewer as a page loads it. make viewer builds it into templates/viewer.
package main

import (
	"errors"
	"runtime/debug"
	"syscall/js"

	"github.com/go-json-experiment/json"

	"benchpub/site/viewer"
)

// main takes the page's benchpubHost, whose read(path, done) calls done(text, problem),
// and gives it ask(request, done), which calls done(answer, problem).
func main() {
	debug.SetGCPercent(400) // a page has one thread, so collecting garbage holds up the answer
	host := js.Global().Get("benchpubHost")
	v := viewer.New(func(path string) ([]byte, error) { return read(host, path) })
	host.Set("ask", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		// A callback must not wait for the page's next event, and reading does.
		go answer(v, arguments[0].String(), arguments[1])
		return nil
	}))
	select {}
}

func read(host js.Value, path string) (data []byte, err error) {
	finished := make(chan struct{})
	done := js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		data = []byte(arguments[0].String())
		if arguments[1].Truthy() {
			err = errors.New(arguments[1].String())
		}
		close(finished)
		return nil
	})
	defer done.Release()
	host.Call("read", path, done)
	<-finished
	return data, err
}

func answer(v *viewer.Viewer, question string, done js.Value) {
	var request viewer.Request
	var text []byte
	err := json.Unmarshal([]byte(question), &request)
	if err == nil {
		text, err = v.Answer(request)
	}
	if err != nil {
		done.Invoke("", err.Error())
		return
	}
	done.Invoke(string(text), "")
}
