package data

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
)

// Hash returns the SHA-256 of the graph's content, in hexadecimal. It covers
// ids, labels, splits, edges, features, aggregates and times, and not InputOrder
// or Reading: the same graph has the same hash from whatever files it was read.
func (g *Graph) Hash() string {
	sum := sha256.New()
	w := hashWriter{bufio.NewWriterSize(sum, 1<<16)}
	w.names(g.IDs...)
	w.names(g.Classes...)
	w.codes(g.Labels)
	w.word(uint64(len(g.Splits)))
	for _, split := range g.Splits {
		w.WriteByte(byte(split))
	}
	w.names(g.Examples...)
	w.codes(g.ExampleOf)

	w.word(uint64(len(g.EdgeTypes)))
	for _, kind := range g.EdgeTypes {
		if kind.Directed {
			w.names(kind.Name, "directed")
		} else {
			w.names(kind.Name)
		}
	}
	w.codes(g.Edges.Source)
	w.codes(g.Edges.Target)
	w.codes(g.Edges.Type)
	w.weights(g.Edges.Weight)

	w.columns(g.Numbers)
	w.word(uint64(len(g.Categories)))
	for _, column := range g.Categories {
		w.names(column.Name)
		w.names(column.Levels...)
		w.codes(column.Codes)
	}
	w.names(g.Counts.Names...)
	w.codes(g.Counts.Column)
	w.weights(g.Counts.Value)
	for _, start := range g.Counts.Start {
		w.word(uint64(start))
	}
	if extra := g.ExtraAggregates(); len(extra) > 0 || g.Times != nil { // stored certificates quote the hash, so these bytes must not change
		w.columns(extra)
		for _, time := range g.Times {
			w.number(time)
		}
	}
	w.Flush()
	return hex.EncodeToString(sum.Sum(nil))
}

// hashWriter puts its length before every list, so that no two graphs give the
// same bytes. Writing to a hash cannot fail.
type hashWriter struct{ *bufio.Writer }

func (w hashWriter) word(value uint64) {
	if w.Available() < binary.MaxVarintLen64 {
		w.Flush()
	}
	w.Write(binary.AppendUvarint(w.AvailableBuffer(), value))
}

func (w hashWriter) number(value float64) {
	if math.IsNaN(value) {
		value = math.NaN() // one bit pattern for all
	} else if value == 0 {
		value = 0 // and one for both zeros
	}
	w.word(math.Float64bits(value))
}

func (w hashWriter) columns(columns []NumberColumn) {
	w.word(uint64(len(columns)))
	for _, column := range columns {
		w.names(column.Name)
		for _, value := range column.Values {
			w.number(value)
		}
	}
}

func (w hashWriter) names(names ...string) {
	w.word(uint64(len(names)))
	for _, name := range names {
		w.word(uint64(len(name)))
		w.WriteString(name)
	}
}

func (w hashWriter) codes(codes []int32) {
	w.word(uint64(len(codes)))
	for _, code := range codes {
		w.word(uint64(code + 1))
	}
}

func (w hashWriter) weights(values []float32) {
	w.word(uint64(len(values)))
	for _, value := range values {
		w.word(uint64(math.Float32bits(value)))
	}
}
