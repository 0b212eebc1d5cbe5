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

// adapt spells booleans as pandas does in CSV, and gives durations in seconds.
func (f frame) adapt(stored leaf) leaf {
	if f.Columns != nil && stored.cellType == table.Bool {
		stored.scalar = scalar{table.Text, func(cell []byte, v parquet.Value) []byte {
			if v.Boolean() {
				return append(cell, "True"...)
			}
			return append(cell, "False"...)
		}}
	}
	if stored.cellType != table.Int {
		return stored
	}
	for _, column := range f.Columns {
		if unit := durationUnits[column.Type]; column.Name == stored.Name() && unit != 0 {
			stored.scalar = scalar{table.Float64, func(cell []byte, v parquet.Value) []byte {
				return table.AppendFloat(cell, float64(integer(v))/float64(time.Second/unit))
			}}
		}
	}
	return stored
}

// addIndex adds an index that is stored as a range. One without a name is of use
// only in a whole table of the graph that has a row for each node.
func (f frame) addIndex(l *layout, rows int64) {
	t := l.table
	for _, text := range f.Indexes {
		var index struct {
			Name              string
			Start, Stop, Step int64
		}
		if json.Unmarshal(text, &index) != nil || index.Step == 0 || t.Columns.Named(index.Name) != nil {
			continue
		}
		fits := int64(math.Ceil(float64(index.Stop-index.Start)/float64(index.Step))) == rows // a part of a table has the range of the whole
		if fits && (index.Name != "" || slices.Contains([]string{"nodes", "features", "labels"}, t.Holds)) {
			l.add(index.Name, table.Int, func(cell []byte, r record) []byte { return table.AppendInt(cell, index.Start+int64(r.row)*index.Step) })
		}
	}
}
