package format

import (
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/ballast-ml/ballast/data"
)

// typedNode is a row of a node table whose column v has the type T.
type typedNode[T any] struct {
	ID    string `parquet:"id"`
	Label string `parquet:"label"`
	V     T      `parquet:"v"`
}

func parquetOf[T any](t *testing.T, rows ...typedNode[T]) string {
	var file strings.Builder
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// storedColumn returns nodes a and b in Parquet.
func storedColumn[T any](t *testing.T, a, b T) files {
	return files{"nodes.parquet": parquetOf(t, typedNode[T]{"a", "x", a}, typedNode[T]{"b", "y", b}), "edges.csv": oneEdge}
}

func TestStoredNumbers(t *testing.T) {
	parts := files{"edges.csv": oneEdge,
		"nodes.parquet/part-0.parquet": parquetOf(t, typedNode[int32]{"a", "x", -3}),
		"nodes.parquet/part-1.parquet": parquetOf(t, typedNode[float64]{"b", "y", 2.5})}
	check(t, []example{
		{name: "single precision", files: storedColumn[float32](t, 0.1, -3e-9), graph: values("0.1", "-3e-09")},
		{name: "no decimal mark applies", files: storedColumn(t, 1.234, 987), options: with(data.Reading{Decimal: ","}), graph: values("1.234", "987")},
		{name: "booleans", files: storedColumn(t, true, false), graph: values("1", "0")},
		{name: "booleans as classes", files: storedColumn(t, true, false), options: with(data.Reading{Label: "v", Ignore: []string{"label"}}), graph: "a true; b false; a-b"},
		{name: "as categories", files: storedColumn(t, 2, 0.5), options: with(data.Reading{Categorical: []string{"v"}}), graph: "a x v:2; b y v:0.5; a-b"},
		{name: "NaN", files: storedColumn(t, math.NaN(), 1), graph: "a x; b y v=1; a-b"},
		{name: "infinite", files: storedColumn(t, 1, math.Inf(-1)), refusal: `row 2|"-Inf"|infinite`},
		{name: "parts of two types", files: parts, graph: values("-3", "2.5")},
		{name: "beside text that could be grouped", files: storedColumn(t, 0.5, 1).plus("features.csv", "id;w\na;1,234\n"),
			graph: "a x v=0.5 w=1234; b y v=1; a-b", warning: "other columns"},
	})
}
