// Package public reads the public graphs that the benchmarks use.
package public

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
)

// Folder holds a folder of tables for each graph.
var Folder = flag.String("data", "../shared/data", "the folder of public graphs")

// Names returns the command line's arguments, or the defaults if there are none.
func Names(defaults ...string) []string {
	if flag.NArg() == 0 {
		return defaults
	}
	return flag.Args()
}

// Read returns a graph with its published split. The OCR letters' edges point
// from a letter to the next.
func Read(ctx context.Context, name string) (*data.Graph, error) {
	g, _, err := format.Read(ctx, filepath.Join(*Folder, name), format.Options{Reading: data.Reading{Directed: name == "ocr-letters"}})
	if err == nil && g.Splits == nil {
		err = fmt.Errorf("%s has no split", name)
	}
	return g, err
}
