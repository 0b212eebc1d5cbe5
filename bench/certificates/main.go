// Certificates tests Ballast's certificates on generated data, where the true
// risk is known. Each experiment prints its tables and draws its plots.
//
//	go run ./bench/certificates coverage
//	go run ./bench/certificates generalisation
//
// The experiments decisions, workflows and streams are the last three parts of coverage.
// The experiments payments and growth measure a ledger on real data, and on a long stream.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

// experiment holds the settings of a run.
type experiment struct {
	images  string // the folder for the plots
	trials  int
	largest int // chain of the generalisation experiment
	workers int
	only    string // a part of the names of the streams to run
}

func main() {
	defer lab.Report()
	var e experiment
	flag.StringVar(&e.images, "images", "docs/images", "the folder for the plots")
	flag.IntVar(&e.trials, "trials", 200, "coverage trials of each certificate")
	flag.IntVar(&e.largest, "largest", 1_000_000, "nodes of the longest chain")
	flag.IntVar(&e.workers, "workers", 0, "cores to use; 0 means all")
	flag.StringVar(&e.only, "only", "", "run only the streams whose names have this text")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: certificates [flags] coverage|decisions|workflows|streams|payments|growth|generalisation")
		flag.PrintDefaults()
	}
	flag.Parse()
	run := map[string]func(){
		"coverage": e.coverage, "decisions": e.decisions, "workflows": e.workflows, "generalisation": e.generalisation,
		"streams": e.streams, "payments": e.payments, "growth": e.growth,
	}[flag.Arg(0)]
	if run == nil || flag.NArg() != 1 || e.trials < 1 || e.largest < shortestChain {
		flag.Usage()
		os.Exit(2)
	}
	run()
}
