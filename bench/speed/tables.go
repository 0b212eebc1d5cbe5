package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/bench/internal/lab"
)

const (
	rowsPerCustomer = 100
	secondsOfOrders = 730 * 24 * 60 * 60
)

// tables shows whether time and memory stay linear in the rows of a related table.
func tables() {
	c := newCommand()
	defer c.close()
	lab.Head("related rows", "nodes", "train --no-tune, one core", "against the first", "peak memory")
	var first float64
	for _, rows := range []int{1_000_000, 10_000_000} {
		customers := rows / rowsPerCustomer
		nodes := c.write("customers.csv", func(w io.Writer) { writeCustomers(w, customers) })
		orders := c.write("orders.csv", func(w io.Writer) { writeOrders(w, rows, customers) })
		trained := c.train(1, "", nodes, "--table="+orders+":customer", "--time=time", "--no-tune", "--workers=1")
		if first == 0 {
			first = trained.processor
		}
		lab.Row(whole(rows), whole(customers), seconds(trained.processor), times(trained.processor/first), humanize.IBytes(trained.peak))
	}
}

func (c command) write(name string, fill func(io.Writer)) (path string) {
	file := lab.Must(os.Create(c.path(name)))
	buffered := bufio.NewWriter(file)
	fill(buffered)
	lab.Check(buffered.Flush())
	lab.Check(file.Close())
	return file.Name()
}

func timestamp(seconds int) string {
	return time.Date(2023, 1, 1, 0, 0, seconds, 0, time.UTC).Format(time.DateTime)
}

// writeCustomers gives each a time in the second of two years.
func writeCustomers(w io.Writer, customers int) {
	random := rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(w, "id,label,customer,time")
	for customer := range customers {
		fmt.Fprintf(w, "%d,c%d,C%d,%s\n", customer, customer%2, customer, timestamp(secondsOfOrders/2+random.IntN(secondsOfOrders/2)))
	}
}

// writeOrders writes them in no order, with two numbers and two categories. One class spends a little more.
func writeOrders(w io.Writer, rows, customers int) {
	random := rand.New(rand.NewPCG(2, 2))
	fmt.Fprintln(w, "customer,time,amount,items,channel,product")
	for range rows {
		customer := random.IntN(customers)
		amount := 50*random.ExpFloat64() + float64(10*(customer%2))
		channel := []string{"web", "shop", "phone"}[random.IntN(3)]
		fmt.Fprintf(w, "C%d,%s,%.2f,%d,%s,P%d\n", customer, timestamp(random.IntN(secondsOfOrders)), amount, 1+random.IntN(9), channel, random.IntN(5000))
	}
}
