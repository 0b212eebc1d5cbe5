package main

import (
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/bench/internal/gcn"
	"github.com/ballast-ml/ballast/bench/internal/lab"
)

func seconds(value float64) string { return fmt.Sprintf("%.2f s", value) }

func whole(count int) string { return humanize.Comma(int64(count)) }

// fits times training on the public graphs, on one core.
func fits() {
	c := newCommand()
	defer c.close()
	lab.Head("one core", "one fit", "portable kernel", "GCN", "tuned", "whole command", "memory")
	for _, name := range []string{"cora", "citeseer", "pubmed"} {
		path := filepath.Join(*lab.Folder, name)
		once := c.train(3, "", path, "--workers=1", "--no-tune")
		portable := c.train(3, "portable", path, "--workers=1", "--no-tune")
		against := func(other float64) string { return fmt.Sprintf("%s (%s)", seconds(other), times(other/once.Fit)) }
		tuned := c.train(3, "", path, "--workers=1")
		network := "not run"
		if *gcn.Python != "" {
			network = against(gcn.Seconds(lab.Read(name)))
		}
		lab.Row(name, seconds(once.Fit), against(portable.Fit), network, against(tuned.Fit), seconds(tuned.whole), humanize.IBytesN(tuned.peak, 3))
	}
}

// scale times one fit on generated graphs of growing size, and on many small graphs.
func scale() {
	c := newCommand()
	defer c.close()
	lab.Head("one fit", "one worker", "two workers", "ratio", "whole command", "memory")
	row := func(name, path string, runs int, flags ...string) {
		flags = append(flags, "--no-tune", "--workers")
		one := c.train(runs, "", path, append(flags, "1")...)
		two := c.train(runs, "", path, append(flags, "2")...)
		lab.Row(name, seconds(one.Fit), seconds(two.Fit), times(one.Fit/two.Fit), seconds(two.whole), humanize.IBytesN(two.peak, 3))
	}
	row("ocr-letters (626 chains)", filepath.Join(*lab.Folder, "ocr-letters"), 3, "--directed")
	row("30,000 nodes", c.blocks(30_000), 3)
	row("100,000 nodes", c.blocks(100_000), 3)
	row("1,000,000 nodes", c.blocks(1_000_000), 1)
}
