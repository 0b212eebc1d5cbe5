// Ballast labels the nodes of a graph, and certifies how often it will be wrong.
//
// Run "ballast demo" to see the whole job, and "ballast help" for the commands.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/ballast-ml/ballast/cmd/internal/app"
)

// version is set by scripts/release. Otherwise the build information has it.
var version string

// stderr is replaced in tests.
var stderr io.Writer = os.Stderr

// patience is how long an interrupted command may take to stop by itself. One
// that is waiting on a pipe never would.
const patience = 750 * time.Millisecond

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.Sleep(patience)
		fmt.Fprintln(os.Stderr, "\nballast: interrupted")
		os.Exit(app.StatusInterrupted)
	})
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	os.Exit(app.Run(ctx, version, os.Args[1:], os.Stdout, stderr))
}
