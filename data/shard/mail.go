package shard

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
)

// Mail is the two folders of a step. The inbox has a file from each shard that shares an
// edge with this one, and the outbox gets a file for each. A file is named by the other
// shard's number, and holds a row of little-endian float32 for each arc.
type Mail struct{ Inbox, Outbox string }

// Route is the arcs that an exchange uses. It holds one row in memory at a time.
type Route struct {
	arcs    *Arcs
	cutOnly bool
}

func (r Route) eachPeer(visit func(peer, from, to int) error) error {
	start := r.arcs.Start
	for peer := range len(start) - 1 {
		if start[peer] == start[peer+1] || r.cutOnly && peer == r.arcs.Shard {
			continue
		}
		if err := visit(peer, start[peer], start[peer+1]); err != nil {
			return err
		}
	}
	return nil
}

// Send sends a row from each arc to the other end of its edge. Fill gets a row of zeros.
func (r Route) Send(mail Mail, width int, fill func(arc int, row []float32)) error {
	row, packed := make([]float32, width), make([]byte, 4*width)
	return r.eachPeer(func(peer, from, to int) error {
		file, err := os.Create(filepath.Join(mail.Outbox, strconv.Itoa(peer)))
		if err != nil {
			return err
		}
		buffer := bufio.NewWriterSize(file, 1<<16)
		for arc := from; arc < to; arc++ {
			clear(row)
			fill(arc, row)
			for at, value := range row {
				binary.LittleEndian.PutUint32(packed[4*at:], math.Float32bits(value))
			}
			buffer.Write(packed) // Flush returns any error
		}
		return errors.Join(buffer.Flush(), file.Close())
	})
}

// Receive passes to take, for each arc, the row that the other end of its edge sent.
func (r Route) Receive(mail Mail, width int, take func(arc int, row []float32)) error {
	row, packed := make([]float32, width), make([]byte, 4*width)
	return r.eachPeer(func(peer, from, to int) error {
		file, err := os.Open(filepath.Join(mail.Inbox, strconv.Itoa(peer)))
		if err != nil {
			return fmt.Errorf("no message came from shard %d: %w", peer, err)
		}
		defer file.Close()
		mismatch := fmt.Errorf("the message from shard %d does not match the edges that shard %d shares with it", peer, r.arcs.Shard)
		buffer := bufio.NewReaderSize(file, 1<<16)
		for nth := range to - from {
			if _, err := io.ReadFull(buffer, packed); err != nil {
				return fmt.Errorf("%w: %w", mismatch, err)
			}
			for at := range row {
				row[at] = math.Float32frombits(binary.LittleEndian.Uint32(packed[4*at:]))
			}
			if peer == r.arcs.Shard {
				nth ^= 1
			}
			take(from+nth, row)
		}
		if _, err := buffer.ReadByte(); err != io.EOF {
			return mismatch
		}
		return nil
	})
}
