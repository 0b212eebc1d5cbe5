package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

// command is the folder of a freshly built ballast, and of its files.
type command string

// cost is what one run of train took.
type cost struct {
	Fit       float64 `json:"seconds"`
	whole     float64 // seconds, with reading, testing and certifying
	processor float64 // likewise, of processor time
	peak      uint64  // bytes resident; 0 if the system does not say
}

func newCommand() command {
	c := command(lab.Must(os.MkdirTemp("", "ballast-speed")))
	run(exec.Command("go", "build", "-o", c.path("ballast.exe"), "./cmd/ballast"))
	return c
}

func (c command) path(name string) string { return filepath.Join(string(c), name) }

func (c command) close() { os.RemoveAll(string(c)) }

func run(process *exec.Cmd) []byte {
	var complaint strings.Builder
	process.Stderr = &complaint
	printed, err := process.Output()
	if err != nil {
		lab.Check(fmt.Errorf("%v: %w\n%s", process, err, &complaint))
	}
	return printed
}

// blocks generates a graph of 8 classes, 16 columns and five edges a node.
func (c command) blocks(nodes int) (path string) {
	path = c.path(fmt.Sprint(nodes))
	run(exec.Command(c.path("ballast.exe"), "generate", "-o", path, "--quiet", "--size", fmt.Sprint(nodes), "--classes", "8", "--degree", "10", "--dims", "16"))
	return path
}

// train returns the quickest of some runs.
func (c command) train(runs int, kernel, graph string, flags ...string) (least cost) {
	for at := range runs {
		process := exec.Command(c.path("ballast.exe"), append([]string{"train", graph, "-o", c.path("model"), "--json", "--quiet"}, flags...)...)
		process.Env = append(os.Environ(), kernelVariable+"="+kernel)
		start := time.Now()
		printed := run(process)
		taken := cost{whole: time.Since(start).Seconds(), processor: lab.ProcessorSeconds(process), peak: peakMemory(process.ProcessState)}
		lab.Check(json.Unmarshal(printed, &taken))
		if at == 0 || taken.Fit < least.Fit {
			least = taken
		}
	}
	return least
}
