// Package lab holds what the experiments share. An experiment ends at its first
// error, so its functions return only their results.
package lab

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"strings"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/learn"
	"github.com/ballast-ml/ballast/model"
)

// Context is never cancelled.
var Context = context.Background()

// Folder holds a folder of tables for each public graph.
var Folder = flag.String("data", "../shared/data", "the folder of public graphs")

type failure struct{ error }

// Check ends the experiment at an error, after its deferred calls.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must returns a value, after a Check of its error.
func Must[Value any](value Value, err error) Value {
	Check(err)
	return value
}

// Report is deferred by main. It prints the error that ended the experiment.
func Report() {
	cause := recover()
	if f, ok := cause.(failure); ok {
		log.Fatal(f)
	} else if cause != nil {
		panic(cause)
	}
}

// Names returns the command line's arguments, or the defaults if there are none.
func Names(defaults ...string) []string {
	if flag.NArg() == 0 {
		return defaults
	}
	return flag.Args()
}

// Reading says how to read a public graph. The OCR letters' edges point from a
// letter to the next, and the payments and the visits are one table each.
func Reading(name string) data.Reading {
	if name == "payments" {
		return data.Reading{Link: []string{"account", "merchant"}, Time: "time"}
	}
	if name == "noshows" {
		return data.Reading{Link: []string{"patient"}, Time: "time"}
	}
	return data.Reading{Directed: name == "ocr-letters"}
}

// ProcessorSeconds returns the time that a finished process computed for.
func ProcessorSeconds(process *exec.Cmd) float64 {
	return (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds()
}

// Read returns a public graph with its published split.
func Read(name string) *data.Graph { return Graph(name).Read() }

// Train returns a model of a graph.
func Train(g *data.Graph, options learn.Options) *model.Model {
	return Must(learn.Train(Context, g, options))
}

// Head starts a table that can be pasted into the manual.
func Head(titles ...string) {
	fmt.Println()
	Row(titles...)
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

// Row prints one row of a table.
func Row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }
