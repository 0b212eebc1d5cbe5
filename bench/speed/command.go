package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// command is a freshly built ballast, and a folder for its files. After an error
// it does nothing, and close returns that error.
type command struct {
	ctx    context.Context
	folder string
	err    error
}

// cost is what one run of train took.
type cost struct {
	Fit   float64 `json:"seconds"`
	whole float64 // seconds, with reading, testing and certifying
	peak  uint64  // bytes resident; 0 if the system does not say
}

func newCommand(ctx context.Context) *command {
	c := &command{ctx: ctx}
	c.folder, c.err = os.MkdirTemp("", "ballast-speed")
	c.run(exec.CommandContext(ctx, "go", "build", "-o", c.binary(), "./cmd/ballast"))
	return c
}

func (c *command) binary() string { return filepath.Join(c.folder, "ballast.exe") }

func (c *command) close() error {
	os.RemoveAll(c.folder)
	return c.err
}

func (c *command) run(process *exec.Cmd) (printed []byte) {
	if c.err != nil {
		return nil
	}
	var complaint strings.Builder
	process.Stderr = &complaint
	printed, err := process.Output()
	if err != nil {
		c.err = fmt.Errorf("%v: %w\n%s", process, err, &complaint)
	}
	return printed
}

// blocks generates a graph of 8 classes, 16 columns and five edges a node.
func (c *command) blocks(nodes int) (path string) {
	path = filepath.Join(c.folder, fmt.Sprint(nodes))
	c.run(exec.CommandContext(c.ctx, c.binary(), "generate", "-o", path, "--quiet", "--size", fmt.Sprint(nodes), "--classes", "8", "--degree", "10", "--dims", "16"))
	return path
}

// train returns the quickest of some runs.
func (c *command) train(runs int, kernel, graph string, flags ...string) (least cost) {
	for at := range runs {
		process := exec.CommandContext(c.ctx, c.binary(), append([]string{"train", graph, "-o", filepath.Join(c.folder, "model"), "--json", "--quiet"}, flags...)...)
		process.Env = append(os.Environ(), kernelVariable+"="+kernel)
		start := time.Now()
		printed := c.run(process)
		if c.err != nil {
			break
		}
		taken := cost{whole: time.Since(start).Seconds(), peak: peakMemory(process.ProcessState)}
		c.err = json.Unmarshal(printed, &taken)
		if at == 0 || taken.Fit < least.Fit {
			least = taken
		}
	}
	return least
}
