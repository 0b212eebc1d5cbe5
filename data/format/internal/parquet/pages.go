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
		for _, column := range group.Columns {
			chunk := column.MetaData
			start, length := chunk.DataPageOffset, chunk.TotalCompressedSize
			if chunk.DictionaryPageOffset != 0 {
				start = chunk.DictionaryPageOffset
			}
			if start < 0 || length < 0 || start > int64(len(stored)) {
				return 0, errPageSize
			}
			pages := stored[start:][:min(length, int64(len(stored))-start)]
			for left := chunk.NumValues; left > 0 && len(pages) > 0; {
				var p page
				if p, pages, err = cutPage(pages, chunk.Codec); err != nil {
					return 0, err
				}
				left -= p.values
				if left < 0 {
					return 0, errPageSize
				}
				total += uint64(p.expanded)
			}
		}
	}
	return total, nil
}

// page is the size of a page. A dictionary has no values of its own.
type page struct{ expanded, values int64 }

func cutPage(pages []byte, codec metadata.CompressionCodec) (p page, rest []byte, err error) {
	var header metadata.PageHeader
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(pages)
	if err := thrift.NewDecoder(reader).Decode(&header); err != nil {
		return p, nil, input.ReplaceEOF(err, errPageSize)
	}
	rest = pages[reader.BytesRead():]
	length := int(header.CompressedPageSize)
	p = page{int64(header.UncompressedPageSize), int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)}
	if length < 0 || length > len(rest) || p.expanded < 0 || p.values < 0 || int64(header.DictionaryPageHeader.V.NumValues) > 8*p.expanded {
		return p, nil, errPageSize
	}
	// Snappy states the size again, at the start of a page of the first version.
	if again, _ := binary.Uvarint(rest[:length]); codec == metadata.Snappy && !header.DataPageHeaderV2.Valid && again > uint64(p.expanded) {
		return p, nil, errPageSize
	}
	return p, rest[length:], nil
}
