package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	metadata "github.com/parquet-go/parquet-go/format"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

var errPageSize = errors.New("a page does not have the size that it declares")

// expandedSize adds up the pages of a Parquet file. The library allocates
// whatever a page declares, so their sizes are checked before it sees them.
func expandedSize(stored []byte, groups []metadata.RowGroup) (total uint64, err error) {
	for _, group := range groups {
		if group.NumRows == 0 { // never read
			continue
		}
		for _, column := range group.Columns {
			chunk := column.MetaData
			start, length := chunk.DataPageOffset, chunk.TotalCompressedSize
			if chunk.DictionaryPageOffset != 0 {
				start = chunk.DictionaryPageOffset
			}
			if start < 0 || length < 0 || start > int64(len(stored)) {
				return 0, errPageSize
			}
			size, err := chunkSize(stored[start:][:min(length, int64(len(stored))-start)], chunk)
			if err != nil {
				return 0, err
			}
			total += size
		}
	}
	return total, nil
}

// chunkSize adds up the pages of one column of a row group.
func chunkSize(pages []byte, chunk metadata.ColumnMetaData) (total uint64, err error) {
	for left := chunk.NumValues; left > 0 && len(pages) > 0; {
		var header metadata.PageHeader
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(pages)
		if err := thrift.NewDecoder(reader).Decode(&header); err != nil {
			return 0, input.ReplaceEOF(err, errPageSize)
		}
		pages = pages[reader.BytesRead():]
		length, expanded := int(header.CompressedPageSize), int64(header.UncompressedPageSize)
		values := int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues) // a dictionary has none
		if length < 0 || length > len(pages) || expanded < 0 || values < 0 || values > left || int64(header.DictionaryPageHeader.V.NumValues) > 8*expanded {
			return 0, errPageSize
		}
		// Snappy states the size again, at the start of a page of the first version.
		again, _ := binary.Uvarint(pages[:length])
		if chunk.Codec == metadata.Snappy && !header.DataPageHeaderV2.Valid && again > uint64(expanded) {
			return 0, errPageSize
		}
		pages = pages[length:]
		left -= values
		total += uint64(expanded)
	}
	return total, nil
}
