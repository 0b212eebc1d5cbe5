package format

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

func TestLimitsAreNamed(t *testing.T) {
	t.Parallel()
	many := func(header, row string, n int) string {
		return rows(header, n, func(i int) string { return fmt.Sprintf(row, i) })
	}
	// Gzip files can be joined, so 140 MiB of padding costs little to make.
	padding := strings.Repeat(gzipped(strings.Repeat(strings.Repeat("#", 1<<20-1)+"\n", 10)), 14)
	check(t, []example{
		{name: "line", files: tables(threeNodes+strings.Repeat("x", input.MaxLineBytes+1), oneEdge), refusal: "line 5|limit of 16 MiB"},
		{name: "columns", files: tables(threeNodes+"d"+strings.Repeat(",", input.MaxColumns), oneEdge), refusal: "line 5|limit of 200000 columns"},
		{name: "nesting in GML", files: files{"g.gml": strings.Repeat("a [ ", 100)}, refusal: "limit of 64"},
		{name: "nesting in GraphML", files: files{"g.graphml": "<graphml>" + strings.Repeat("<a>", 100)}, refusal: "limit of 64"},
		{name: "attributes", files: files{"g.gml": many("graph [ node [", "k%d 1", input.MaxAttributes+1)}, refusal: "limit of 10000"},
		{name: "classes", files: tables(many("id,label", "a%[1]d,c%[1]d\nb%[1]d,c%[1]d", input.MaxClasses+1), ""), refusal: "line 2002|limit of 1000"},
		{name: "edge types", files: tables(threeNodes, many("source,target,type", "a,b,t%d", input.MaxEdgeTypes+1)), refusal: "line 1002|limit of 1000"},
		{name: "expansion", files: tables(gzipped(many("id,label", "%d,x", 100))+padding, oneEdge), refusal: "nodes.csv|128 MiB and 500 times"},
		{name: "memory, while reading", files: tables(many("id,label", "%d,x", 1000), ""), options: Options{MaxMemory: 64 << 10}, refusal: "nodes.csv, line|64 KiB|--max-memory"},
		{name: "memory, for training", files: tables(cleanNodes, cleanEdges), options: Options{MaxMemory: 2000}, refusal: "--max-memory|training is estimated"},
	})
}

func TestMemoryThatSuitsOnlyOneFitWarns(t *testing.T) {
	clean := tables(cleanNodes, cleanEdges)
	_, report := clean.read(t, Options{})
	_, report = clean.read(t, Options{MaxMemory: report.EstimatedMemory * 3 / 2})
	mentions(t, fmt.Sprint(report.Warnings), "--no-tune")
	if len(report.Warnings) != 1 {
		t.Errorf("the warnings are %q", report.Warnings)
	}
}

// Each byte of the first pages in turn becomes a number of about a billion.
func TestParquetPagesCannotClaimMemory(t *testing.T) {
	whole, folder := content(t, "testdata/types.parquet"), t.TempDir()
	for at := 4; at < 180; at++ {
		files{"nodes.parquet": whole[:at] + "\xfe\xff\xff\xff\x07" + whole[at+1:]}.saveIn(t, folder)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		survives(t, folder, "", 0)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > input.FreeExpansion {
			t.Fatalf("a change at byte %d cost %s", at, humanize.IBytes(used))
		}
	}
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Read(ctx, tables(gzipped(cleanNodes), cleanEdges).save(t), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
