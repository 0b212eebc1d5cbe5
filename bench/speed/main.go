// Speed prints the manual's figures for time and memory, with the hardware. Run
// it from the root of the project, on a quiet machine.
//
//	go run ./bench/speed [-python PYTHON] [sweeps] [fits] [map] [scale] [timed] [tables] [answers]
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

func main() {
	defer lab.Report()
	flag.Parse()
	parts := map[string]func(){"sweeps": sweeps, "fits": fits, "map": decoding, "answers": answers, "scale": scale, "timed": timed, "tables": tables}
	fmt.Printf("%s, %d cores, %s/%s, %s\n", processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	// The last part grows this process, whose peak memory its later children would inherit.
	for _, name := range lab.Names("sweeps", "fits", "map", "scale", "timed", "tables", "answers") {
		if parts[name] == nil {
			log.Fatalf("no part is called %q: there are sweeps, fits, map, scale, timed, tables and answers", name)
		}
		parts[name]()
	}
}

func processor() string {
	description, _ := os.ReadFile("/proc/cpuinfo") // Linux alone has it
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(description); found != nil {
		return string(found[1])
	}
	return "an unknown processor"
}

// quickest returns the least time of some runs, in seconds.
func quickest(runs int, run func()) float64 {
	least := math.Inf(1)
	for range runs {
		start := time.Now()
		run()
		least = min(least, time.Since(start).Seconds())
	}
	return least
}

func times(ratio float64) string { return fmt.Sprintf("%.1f×", ratio) }
