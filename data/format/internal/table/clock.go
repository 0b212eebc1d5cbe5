package table

import (
	"encoding/binary"
	"encoding/hex"
	"time"
)

// Clock says how the stored cells of a column stand for instants. The cells keep
// their [Type], so the column can still be an id or a plain number.
type Clock uint8

// The clocks. All but Julian count from 1970, in cells of type Int.
const (
	NoClock Clock = iota
	Days
	Milliseconds
	Microseconds
	Nanoseconds
	Julian // Parquet's INT96 in hexadecimal: the nanoseconds of the day, then the Julian day
)

// Time returns the instant of a cell that is not empty.
func (c Clock) Time(cell []byte) time.Time {
	const day, julian1970 = 24 * 60 * 60, 2440588
	count, _ := binary.Varint(cell)
	switch c {
	case Days:
		return time.Unix(count*day, 0)
	case Milliseconds:
		return time.UnixMilli(count)
	case Microseconds:
		return time.UnixMicro(count)
	case Nanoseconds:
		return time.Unix(0, count)
	}
	var stored [12]byte
	_, _ = hex.Decode(stored[:], cell[:min(len(cell), 2*len(stored))]) // the reader encoded it
	days := int64(binary.LittleEndian.Uint32(stored[8:])) - julian1970
	return time.Unix(days*day, int64(binary.LittleEndian.Uint64(stored[:])))
}
