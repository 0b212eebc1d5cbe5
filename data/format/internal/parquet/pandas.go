package parquet

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// frame is what pandas records of a DataFrame. It is empty for any other file.
type frame struct {
	Indexes []json.RawMessage `json:"index_columns"` // each the name of a stored column, or a range
	Columns []struct {
		Name string `json:"field_name"`
		Kind string `json:"pandas_type"`
		Type string `json:"numpy_type"`
	}
}

func frameOf(file *parquet.File) (f frame) {
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &f) // the columns can be read without it
	return f
}

var durationUnits = map[string]time.Duration{
	"timedelta64[s]": time.Second, "timedelta64[ms]": time.Millisecond, "timedelta64[us]": time.Microsecond, "timedelta64[ns]": time.Nanosecond,
}

// declare adds the frame's durations and categories.
func (f frame) declare(d declarations) {
	for _, column := range f.Columns {
		if unit := durationUnits[column.Type]; unit != 0 {
			d.durations[column.Name] = unit
		}
		if column.Kind == "categorical" {
			d.categories[column.Name] = true
		}
	}
}

// capitalised spells booleans as pandas does in CSV.
var capitalised = scalar{table.Text, func(cell []byte, v parquet.Value) []byte {
	if v.Boolean() {
		return append(cell, "True"...)
	}
	return append(cell, "False"...)
}}

// addIndex marks the columns of the index, and adds one that is stored as a range. One without a name is of use
// only in a whole table of the graph that has a row for each node.
func (f frame) addIndex(l *layout, rows int64) {
	t := l.table
	for _, text := range f.Indexes {
		var stored string
		if json.Unmarshal(text, &stored) == nil {
			for _, c := range t.Columns.All(func(c *table.Column) bool { return c.Heading == stored }) {
				c.Index = true
			}
		}
		var index struct {
			Name              string
			Start, Stop, Step int64
		}
		if json.Unmarshal(text, &index) != nil || index.Step == 0 || t.Columns.Named(index.Name) != nil {
			continue
		}
		fits := int64(math.Ceil(float64(index.Stop-index.Start)/float64(index.Step))) == rows // a part of a table has the range of the whole
		if fits && (index.Name != "" || slices.Contains([]string{"nodes", "features", "labels"}, t.Holds)) {
			l.add(index.Name, table.Int, func(cell []byte, r record) []byte { return table.AppendInt(cell, index.Start+int64(r.row)*index.Step) }).Index = true
		}
	}
}
