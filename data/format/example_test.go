package format_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ballast-ml/ballast/data/format"
)

func ExampleRead() {
	graph, report, err := format.Read(context.Background(), "testdata/parquet", format.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Nodes(), "nodes and", graph.Edges.Len(), "edges")
	for _, column := range report.Files[0].Columns {
		fmt.Printf("%s: %s\n", column.Name, column.Role)
	}
	// Output:
	// 6 nodes and 5 edges
	// id: id
	// label: label
	// split: split
	// age: number
	// region: category
	// __index_level_0__: ignored
}

// Text that a spreadsheet would run as a formula gets an apostrophe, which the readers remove.
func ExampleWriteTable() {
	ids, scores := []string{"alice", "=1+2"}, []float64{0.123456, -1.5}
	table := format.Output{Rows: len(ids), Digits: 3, Columns: []format.OutputColumn{
		{Name: "id", Text: func(row int) string { return ids[row] }},
		{Name: "score", Number: func(row int) float64 { return scores[row] }},
	}}
	if _, err := format.WriteTable(os.Stdout, "scores.csv", table); err != nil {
		log.Fatal(err)
	}
	// Output:
	// id,score
	// alice,0.123
	// '=1+2,-1.5
}
