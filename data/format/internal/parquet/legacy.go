package parquet

// This file reads as the release that wrote model format 1 did, since its models
// know their columns, ids and classes by what it made of them.

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	metadata "github.com/parquet-go/parquet-go/format"

	"github.com/ballast-ml/ballast/data/format/internal/table"
)

func legacyScalar(stored parquet.Type, element metadata.SchemaElement) scalar {
	switch meaning := meaningOf(stored).(type) {
	case *metadata.DecimalType:
		return scalar{table.Decimal, func(cell []byte, v parquet.Value) []byte { return appendExponential(cell, v, int(meaning.Scale)) }}
	case *metadata.IntType:
		return logical(stored, element)
	}
	return physical(stored.Kind())
}

func (l *layout) addLegacyColumns(file *parquet.File) {
	rows := file.NumRows()
	corrected := slices.Concat(leavesOf(file, logical)...)
	for i, stored := range slices.Concat(leavesOf(file, legacyScalar)...) {
		name := stored.Path()[0]
		var values int64
		for _, group := range file.Metadata().RowGroups {
			values += group.Columns[i].MetaData.NumValues
		}
		isFloat := stored.cellType == table.Float32 || stored.cellType == table.Float64
		switch {
		case stored.MaxRepetitionLevel() == 0:
			l.addScalar(stored)
		case stored.MaxRepetitionLevel() == 1 && isFloat && rows > 0 && values%rows == 0:
			l.addList(name, stored)
		default:
			l.table.Warn("left out column %q, as the release that trained the model did", name)
		}
		if stored.cellType != corrected[i].cellType && stored.MaxRepetitionLevel() == 0 {
			l.table.Warn("column %q was read as it is stored, not by its type, as the release that trained the model did; train again to correct that", name)
		}
	}
}
