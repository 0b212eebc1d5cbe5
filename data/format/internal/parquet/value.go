package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	metadata "github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/ballast-ml/ballast/data/format/internal/table"
)

// scalar makes cells of the values of a stored column. What is no number becomes
// the text that a CSV file would hold.
type scalar struct {
	cellType table.Type
	write    func(cell []byte, value parquet.Value) []byte // of a value that is not null
}

func (s scalar) appendCell(cell []byte, value parquet.Value) []byte {
	if value.IsNull() {
		return cell
	}
	return s.write(cell, value)
}

// physical reads a value as it is stored. Bytes that are not text become hexadecimal. Old writers do not say which are.
func physical(kind parquet.Kind, isText bool) scalar {
	switch kind {
	case parquet.Boolean:
		return scalar{table.Bool, appendUnsigned}
	case parquet.Int32, parquet.Int64:
		return scalar{table.Int, func(cell []byte, v parquet.Value) []byte { return table.AppendInt(cell, integer(v)) }}
	case parquet.Float:
		return scalar{table.Float32, func(cell []byte, v parquet.Value) []byte { return table.AppendFloat(cell, float64(v.Float())) }}
	case parquet.Double:
		return scalar{table.Float64, func(cell []byte, v parquet.Value) []byte { return table.AppendFloat(cell, v.Double()) }}
	}
	return scalar{table.Text, func(cell []byte, v parquet.Value) []byte {
		if kind == parquet.ByteArray && utf8.Valid(v.ByteArray()) && (isText || !bytes.ContainsFunc(v.ByteArray(), isUnwritten)) {
			return append(cell, table.Trim(v.ByteArray())...)
		}
		return hex.AppendEncode(cell, v.Bytes())
	}}
}

// isUnwritten reports whether a character is one that text does not have.
func isUnwritten(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }

// durations turns counts of a unit into seconds.
func durations(unit time.Duration) scalar {
	return scalar{table.Float64, func(cell []byte, v parquet.Value) []byte {
		if unit > time.Second {
			return table.AppendFloat(cell, float64(integer(v))*unit.Seconds())
		}
		return table.AppendFloat(cell, float64(integer(v))/float64(time.Second/unit))
	}}
}

func isInterval(stored parquet.Type) bool {
	converted := stored.ConvertedType()
	return converted != nil && *converted == deprecated.Interval
}

// appendInterval appends the seconds of some months, days and milliseconds.
func appendInterval(cell []byte, value parquet.Value) []byte {
	part := func(at int) float64 { return float64(int32(binary.LittleEndian.Uint32(value.Bytes()[at:]))) }
	return table.AppendFloat(cell, part(0)*month.Seconds()+part(4)*day+part(8)/1000)
}

var timeUnits = map[string]time.Duration{"MILLIS": time.Millisecond, "MICROS": time.Microsecond, "NANOS": time.Nanosecond}

const day = 24 * 60 * 60

// logical reads a value as what it stands for.
func logical(stored parquet.Type, element metadata.SchemaElement) scalar {
	if _, isHalf := element.LogicalType.Value.(*metadata.Float16Type); isHalf { // which the library passes over
		return scalar{table.Float32, appendHalf}
	}
	if stored.Kind() == parquet.Int96 {
		return instants(func(v parquet.Value) time.Time {
			const julian1970 = 2440588
			words := v.Int96() // the nanoseconds of the day, then the Julian day
			return time.Unix((int64(words[2])-julian1970)*day, int64(words[1])<<32|int64(words[0]))
		})
	}
	switch meaning := meaningOf(stored).(type) {
	case *metadata.IntType:
		if !meaning.IsSigned {
			return scalar{table.Uint, appendUnsigned}
		}
	case *metadata.DecimalType:
		return scalar{table.Decimal, func(cell []byte, v parquet.Value) []byte { return appendDecimal(cell, v, int(meaning.Scale)) }}
	case *metadata.UUIDType:
		return scalar{table.Text, appendUUID}
	case *metadata.DateType:
		return instants(func(v parquet.Value) time.Time { return time.Unix(integer(v)*day, 0) })
	case *metadata.TimestampType:
		return instants(func(v parquet.Value) time.Time { return since1970(integer(v), timeUnits[meaning.Unit.String()]) })
	case *metadata.TimeType:
		return scalar{table.Text, func(cell []byte, v parquet.Value) []byte {
			return since1970(integer(v), timeUnits[meaning.Unit.String()]).UTC().AppendFormat(cell, "15:04:05.999999999")
		}}
	}
	return physical(stored.Kind(), meaningOf(stored) != nil)
}

func meaningOf(stored parquet.Type) metadata.LogicalTypeValue {
	if annotation := stored.LogicalType(); annotation != nil {
		return annotation.Value
	}
	return nil
}

func since1970(count int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit))
}

// instants writes times in UTC, and midnight as its date alone.
func instants(instant func(parquet.Value) time.Time) scalar {
	return scalar{table.Text, func(cell []byte, v parquet.Value) []byte {
		t := instant(v).UTC()
		if t.Unix()%day == 0 && t.Nanosecond() == 0 {
			return t.AppendFormat(cell, time.DateOnly)
		}
		return t.AppendFormat(cell, time.DateTime+".999999999")
	}}
}

func integer(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

func appendUnsigned(cell []byte, value parquet.Value) []byte {
	if value.Kind() == parquet.Int32 {
		return table.AppendUint(cell, uint64(value.Uint32()))
	}
	return table.AppendUint(cell, value.Uint64())
}

func appendHalf(cell []byte, value parquet.Value) []byte {
	return table.AppendFloat(cell, float64(float16.Frombits(binary.LittleEndian.Uint16(value.Bytes())).Float32()))
}

func appendUUID(cell []byte, value parquet.Value) []byte {
	b := value.Bytes()
	return fmt.Appendf(cell, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// unscaled returns the digits of a decimal: an integer, perhaps in big-endian two's complement.
func unscaled(value parquet.Value) *big.Int {
	if value.Kind() == parquet.Int32 || value.Kind() == parquet.Int64 {
		return big.NewInt(integer(value))
	}
	digits := value.Bytes()
	number := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return number
}

// appendDecimal appends a decimal without trailing zeros, so that 7.00 is the id 7.
func appendDecimal(cell []byte, value parquet.Value, scale int) []byte {
	const mostPlaces = 100
	if scale <= 0 || scale > mostPlaces {
		return appendExponential(cell, value, scale)
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	digits := new(big.Rat).SetFrac(unscaled(value), power).FloatString(scale)
	return append(cell, strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")...)
}

// appendExponential appends a decimal such as 12.5 as 125e-1.
func appendExponential(cell []byte, value parquet.Value, scale int) []byte {
	cell = unscaled(value).Append(cell, 10)
	if scale == 0 {
		return cell
	}
	return fmt.Appendf(cell, "e%d", -scale)
}
