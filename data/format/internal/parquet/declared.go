package parquet

// What the writers of Parquet say of their columns, beside the format's own types.

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// declarations are by the names of columns, with a dot before the field of a record.
type declarations struct {
	durations  map[string]time.Duration // the unit that the column counts
	categories map[string]bool
	bySpark    bool
}

func declarationsOf(file *parquet.File) declarations {
	d := declarations{durations: map[string]time.Duration{}, categories: map[string]bool{}}
	if text, found := file.Lookup("ARROW:schema"); found {
		d.addArrow(text)
	}
	if text, found := file.Lookup("org.apache.spark.sql.parquet.row.metadata"); found {
		var schema any
		_ = json.Unmarshal([]byte(text), &schema) // the columns can be read without it
		d.addSpark("", schema)
		d.bySpark = true
	}
	return d
}

const month = 30 * 24 * time.Hour // as DuckDB and PostgreSQL count it

func (d declarations) addSpark(name string, kind any) {
	switch kind := kind.(type) {
	case string:
		if strings.HasPrefix(kind, "interval year") || kind == "interval month" {
			d.durations[name[1:]] = month
		} else if strings.HasPrefix(kind, "interval ") {
			d.durations[name[1:]] = time.Microsecond
		}
	case map[string]any:
		fields, _ := kind["fields"].([]any)
		for _, each := range fields {
			field, _ := each.(map[string]any)
			inner, _ := field["name"].(string)
			d.addSpark(name+"."+inner, field["type"])
		}
	}
}

// The slots of the tables in Arrow's Message.fbs and Schema.fbs, and the tag of its type Duration.
const (
	messageHeader, schemaFields, durationUnit                      = 8, 6, 4
	fieldName, fieldTag, fieldType, fieldDictionary, fieldChildren = 4, 8, 10, 12, 14
	durationTag                                                    = 18
)

var arrowUnits = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// addArrow reads the schema that pyarrow, polars and R store. It follows a marker and a length.
func (d declarations) addArrow(text string) {
	message, err := base64.StdEncoding.DecodeString(text)
	message, isMarked := bytes.CutPrefix(message, []byte("\xff\xff\xff\xff"))
	if err != nil || !isMarked {
		return
	}
	message = message[4:]
	at := func(offset flatbuffers.UOffsetT) flatbuffers.Table {
		return flatbuffers.Table{Bytes: message, Pos: offset + flatbuffers.GetUOffsetT(message[offset:])}
	}
	slot := func(t flatbuffers.Table, number flatbuffers.VOffsetT) flatbuffers.UOffsetT {
		return flatbuffers.UOffsetT(t.Offset(number))
	}
	left := input.MaxColumns // in a damaged file, a field may contain itself
	var addFields func(prefix string, parent flatbuffers.Table, list flatbuffers.UOffsetT, depth int)
	addFields = func(prefix string, parent flatbuffers.Table, list flatbuffers.UOffsetT, depth int) {
		for i := 0; list != 0 && i < parent.VectorLen(list) && left > 0 && depth < input.MaxNesting; i++ {
			left--
			field := at(parent.Vector(list) + 4*flatbuffers.UOffsetT(i))
			if slot(field, fieldName) == 0 {
				continue
			}
			name := prefix + string(field.ByteVector(field.Pos+slot(field, fieldName)))
			d.categories[name] = slot(field, fieldDictionary) != 0
			if field.GetByteSlot(fieldTag, 0) == durationTag {
				duration := at(field.Pos + slot(field, fieldType))
				d.durations[name] = arrowUnits[duration.GetInt16Slot(durationUnit, 1)]
			}
			addFields(name+".", field, slot(field, fieldChildren), depth+1)
		}
	}
	root := at(0)
	schema := at(root.Pos + slot(root, messageHeader))
	addFields("", schema, slot(schema, schemaFields), 0)
}
