// Count prints the arm64 instructions that a sweep executes for each message, with the
// vector kernel and with the portable one. It fails unless the vector kernel takes a
// quarter as many at most. It needs Linux and qemu-aarch64, and it says nothing of time.
//
//	go run ./inference/internal/kernel/count
package main

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"
)

const (
	counted    = "github.com/ballast-ml/ballast/inference"
	leastRatio = 4
)

var emulated = flag.Bool("emulated", false, "run the sweeps; the command sets this for its copy in the emulator")

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := report
	if *emulated {
		run = sweepAll
	}
	err := run()
	if err != nil {
		log.Fatal(err)
	}
}

func report() error {
	folder, err := os.MkdirTemp("", "count")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "count")
	build := exec.Command("go", "build", "-o", program, counted+"/internal/kernel/count")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0"), os.Stderr
	err = build.Run()
	if err != nil {
		return fmt.Errorf("building for arm64: %w", err)
	}
	vector, err := perMessage(program, "")
	if err != nil {
		return err
	}
	portable, err := perMessage(program, "portable")
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "instructions a message\tvector\tportable\tratio\tlinearised: vector\tportable\tratio")
	for at := range vector {
		if at%2 == 0 {
			fmt.Fprint(table, "\n", problems[at/2].name)
		}
		ratio := portable[at] / vector[at]
		fmt.Fprintf(table, "\t%.0f\t%.0f\t%.1f×", vector[at], portable[at], ratio)
		if !(ratio >= leastRatio) {
			err = fmt.Errorf("a ratio is below %d", leastRatio)
		}
	}
	fmt.Fprintln(table)
	return err
}

// perMessage returns each problem's count for the forward sweep, and then for the linearised one.
func perMessage(program, kernel string) ([]float64, error) {
	runs, err := trace(program, kernel)
	if err != nil {
		return nil, fmt.Errorf("running qemu-aarch64, which Debian's qemu-user holds: %w", err)
	}
	if len(runs) != 4*len(problems) {
		return nil, fmt.Errorf("the emulator's log shows %d runs, not %d", len(runs), 4*len(problems))
	}
	var counts []float64
	for at := 0; at < len(runs); at += 2 {
		counts = append(counts, float64(runs[at+1]-runs[at])/((longRun-shortRun)*messages))
	}
	return counts, nil
}

// trace returns how many instructions package inference and those under it execute from
// each call of begin to the next of end. Go's runtime is left out, since its scheduler
// follows the clock. The emulator logs a line for each instruction, with its function last.
func trace(program, kernel string) (runs []int, err error) {
	command := exec.Command("qemu-aarch64", "-d", "exec,nochain", "-D", "/dev/stdout", program, "-emulated")
	command.Env = append(os.Environ(), "BALLAST_KERNEL="+kernel,
		"GOMAXPROCS=1", "GOGC=off", "GODEBUG=asyncpreemptoff=1", // which shorten the log
		"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1") // one setting, before and since qemu 8.1
	command.Stderr = os.Stderr
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	err = command.Start()
	if err != nil {
		return nil, err
	}
	counting := false
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		line := lines.Bytes()
		function := line[bytes.LastIndexByte(line, ' ')+1:]
		switch {
		case !counting && string(function) == "main.begin":
			counting, runs = true, append(runs, 0)
		case string(function) == "main.end":
			counting = false
		case counting && bytes.HasPrefix(function, []byte(counted)):
			runs[len(runs)-1]++
		}
	}
	return runs, command.Wait()
}
