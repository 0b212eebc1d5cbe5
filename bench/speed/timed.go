package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

// timedShape says how a table's rows are spread over times and groups.
type timedShape struct {
	name      string
	oneTime   bool
	hugeGroup bool // half of the rows are in one group
}

// timed shows whether time and memory stay linear in the rows under --time.
func timed() {
	c := newCommand()
	defer c.close()
	lab.Head("one core", "rows", "train --no-tune", "peak memory", "predict", "peak memory")
	shapes := []timedShape{{name: "all times differ"}, {name: "all times are equal", oneTime: true}, {name: "one group of half the table", hugeGroup: true}}
	for _, shape := range shapes {
		for _, rows := range []int{100_000, 1_000_000} {
			table := c.timedTable(rows, shape)
			trained := c.train(1, "", table, "--link=account", "--time=time", "--no-tune", "--workers=1")
			predict := exec.Command(c.path("ballast.exe"), "predict", c.path("model"), table, "-o", c.path("out.csv"), "--workers=1", "--quiet")
			run(predict)
			lab.Row(shape.name, whole(rows), seconds(trained.processor), humanize.IBytes(trained.peak),
				seconds(lab.ProcessorSeconds(predict)), humanize.IBytes(peakMemory(predict.ProcessState)))
		}
	}
}

// timedTable writes accounts of ten rows on average. Four times in five, a row has its account's class.
func (c command) timedTable(rows int, shape timedShape) (path string) {
	path = c.path("timed.csv")
	file := lab.Must(os.Create(path))
	table := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(table, "id,label,time,account,amount")
	for row := range rows {
		time, account := row, random.IntN(rows/10)
		if shape.oneTime {
			time = 0
		}
		if shape.hugeGroup && row%2 == 0 {
			account = 0
		}
		class := account % 2
		if random.Float64() < 0.2 {
			class = 1 - class
		}
		fmt.Fprintf(table, "%d,c%d,%d,a%d,%.4f\n", row, class, time, account, random.NormFloat64()+float64(class))
	}
	lab.Check(table.Flush())
	lab.Check(file.Close())
	return path
}
