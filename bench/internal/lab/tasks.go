package lab

import (
	"fmt"
	"path/filepath"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

// Task is a public data set, and how to read it.
type Task struct {
	Name    string
	Path    string
	Options format.Options
}

// Graph returns the task of a public graph.
func Graph(name string) Task {
	return Task{name, filepath.Join(*Folder, name), format.Options{Reading: Reading(name)}}
}

// Tables returns the tasks of related tables, dates and codes.
func Tables() []Task {
	related := func(folder, examples, key string, tables ...string) Task {
		path := func(table string) string { return filepath.Join(*Folder, folder, table+".csv.gz") }
		t := Task{folder + " " + examples, path(examples), format.Options{Reading: data.Reading{Time: "time"}}}
		for _, table := range tables {
			t.Options.Tables = append(t.Options.Tables, format.Related{Path: path(table), Key: key})
		}
		return t
	}
	races := []string{"results", "qualifying", "standings", "drivers"}
	return []Task{
		related("f1", "top3", "driver", races...), related("f1", "dnf", "driver", races...),
		related("retail", "repeat", "customer", "orders", "customers"), Graph("noshows"), Graph("access"), Graph("payments"),
	}
}

// Arguments returns the data and the flags that make the command read the task.
func (t Task) Arguments() []string {
	reading := t.Options.Reading
	arguments := []string{t.Path, fmt.Sprint("--directed=", reading.Directed)}
	for _, column := range reading.Link {
		arguments = append(arguments, "--link", column)
	}
	if reading.Time != "" {
		arguments = append(arguments, "--time", reading.Time)
	}
	for _, table := range t.Options.Tables {
		arguments = append(arguments, "--table", table.Path+":"+table.Key)
	}
	return arguments
}

// Read returns the task's graph with its published split.
func (t Task) Read() *data.Graph {
	g, _, err := format.Read(Context, t.Path, t.Options)
	Check(err)
	if g.Splits == nil {
		Check(fmt.Errorf("%s has no split", t.Name))
	}
	return g
}
