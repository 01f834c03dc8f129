package engine

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// readyLimit allows for a JVM on a busy machine, and for recovery after a kill.
const readyLimit = 5 * time.Minute

func (in *Instance) awaitReady(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, readyLimit)
	defer cancel()
	for pause := 2 * time.Millisecond; !in.ready(limited); pause = min(pause*5/4, 100*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-in.Done():
			return in.Err()
		case <-limited.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("not ready after %s%s", readyLimit, quoteTail(in.LogTail()))
		}
	}
	return nil
}

func (in *Instance) ready(ctx context.Context) bool {
	launch := in.recipe.Start
	if launch.ReadyLog != "" {
		log, _ := os.ReadFile(in.scratch.log())
		if !bytes.Contains(log[min(int64(len(log)), in.current.Load().logStart):], []byte(launch.ReadyLog)) {
			return false
		}
	}
	address := "127.0.0.1:" + in.vars["port"]
	switch {
	case launch.Stdio:
		return true
	case launch.ReadyHTTP != "":
		return answers(ctx, "http://"+address+launch.ReadyHTTP)
	case launch.ReadyLog != "":
		return true
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}

func answers(ctx context.Context, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	request.Close = true
	reply, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	return err == nil && reply.Body.Close() == nil && reply.StatusCode < http.StatusBadRequest
}
