// Speed prints the manual's figures for time and memory, with the hardware. Run
// it from the root of the project, on a quiet machine.
//
//	go run ./bench/speed [-python PYTHON] [sweeps] [fits] [map] [scale]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"time"

	"github.com/ballast-ml/ballast/bench/internal/public"
)

func main() {
	flag.Parse()
	parts := map[string]func(context.Context) error{"sweeps": sweeps, "fits": fits, "map": decoding, "scale": scale}
	fmt.Printf("%s, %d cores, %s/%s, %s\n", processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, name := range public.Names("sweeps", "fits", "map", "scale") {
		if parts[name] == nil {
			log.Fatalf("no part is called %q: there are sweeps, fits, map and scale", name)
		}
		if err := parts[name](context.Background()); err != nil {
			log.Fatal(err)
		}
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
func quickest(runs int, run func() error) (float64, error) {
	least := math.Inf(1)
	for range runs {
		start := time.Now()
		if err := run(); err != nil {
			return 0, err
		}
		least = min(least, time.Since(start).Seconds())
	}
	return least, nil
}

func times(ratio float64) string { return fmt.Sprintf("%.1f×", ratio) }
