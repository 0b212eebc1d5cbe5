package parquet

// Valid files that the library cannot read, or would misread.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	metadata "github.com/parquet-go/parquet-go/format"

	"github.com/ballast-ml/ballast/data/format/internal/table"
)

var errEncrypted = errors.New("this Parquet file is encrypted; save it without encryption")

var codecs = []metadata.CompressionCodec{metadata.Uncompressed, metadata.Snappy, metadata.Gzip, metadata.Brotli, metadata.Zstd, metadata.Lz4Raw}

// whyUnread names what keeps a file from being read, if anything does.
func whyUnread(file *metadata.FileMetaData, leaves []leaf) error {
	isUnknown := func(e metadata.Encoding) bool { return parquet.LookupEncoding(e) == encoding.NotSupported{} }
	for _, group := range file.RowGroups {
		for at, column := range group.Columns[:min(len(group.Columns), len(leaves))] {
			chunk := column.MetaData
			name := strings.Join(chunk.PathInSchema, ".")
			switch unknown := slices.IndexFunc(chunk.Encoding, isUnknown); {
			case len(column.EncryptedColumnMetadata) > 0:
				return errEncrypted
			case chunk.NumValues == 0:
			case !slices.Contains(codecs, chunk.Codec):
				return fmt.Errorf("column %q is compressed with Hadoop's %v, which is not read; save the file with snappy, zstd or gzip", name, chunk.Codec)
			case unknown >= 0:
				return fmt.Errorf("column %q is stored in the encoding numbered %d, which is not read; save the file with its writer's default encodings", name, chunk.Encoding[unknown])
			case strings.HasPrefix(file.CreatedBy, "DuckDB") && mayHaveWideDeltas(chunk, leaves[at].cellType == table.Uint):
				return fmt.Errorf("DuckDB stored the 32-bit integers of column %q as differences of up to 33 bits, which would be misread; cast the column to BIGINT, or save the file with PARQUET_VERSION v1", name)
			}
		}
	}
	return nil
}

// mayHaveWideDeltas reports whether 32-bit integers are stored by their differences, and lie 2^31 apart or are
// unsigned and that large. DuckDB subtracts them in 64 bits, where the format lets a difference wrap around.
func mayHaveWideDeltas(chunk metadata.ColumnMetaData, isUnsigned bool) bool {
	least, greatest := chunk.Statistics.MinValue, chunk.Statistics.MaxValue
	if chunk.Type != metadata.Int32 || !slices.Contains(chunk.Encoding, metadata.DeltaBinaryPacked) {
		return false
	}
	if len(least) != 4 || len(greatest) != 4 {
		return chunk.Statistics.NullCount < chunk.NumValues
	}
	signed := func(bits []byte) int64 { return int64(int32(binary.LittleEndian.Uint32(bits))) }
	return isUnsigned && signed(greatest) < 0 || signed(greatest)-signed(least) > math.MaxInt32
}
