package shard

import (
	"bufio"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
)

// Mail is the two folders of a step. Whatever carries the mail moves the file TO.NAME
// from an outbox to the next inbox of TO, as NAME.
type Mail struct {
	Inbox, Outbox string
	Address       string // of this step; a shard's is its number
}

const kept = "kept"

// Put sends a value, encoded by package gob.
func (m Mail) Put(to, name string, value any) error {
	return m.write(to, name, func(w *bufio.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

// Get receives a value that was put.
func (m Mail) Get(name string, value any) error {
	file, err := os.Open(filepath.Join(m.Inbox, name))
	if err != nil {
		return fmt.Errorf("a message is missing: %w", err)
	}
	defer file.Close()
	if err := gob.NewDecoder(file).Decode(value); err != nil {
		return fmt.Errorf("the message %q is damaged, or comes from another version of ballast: %w", name, err)
	}
	return nil
}

// Keep sends a value to this address's next step.
func (m Mail) Keep(value any) error { return m.Put(m.Address, kept, value) }

// Recall receives what the last step kept.
func (m Mail) Recall(value any) error { return m.Get(kept, value) }

func (m Mail) write(to, name string, fill func(*bufio.Writer) error) error {
	file, err := os.Create(filepath.Join(m.Outbox, to+"."+name))
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	err = fill(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	return errors.Join(err, file.Close())
}

// Route is the arcs that an exchange uses. A shard sends a file to each that it shares one of
// them with, named by the sender's number, with a row of little-endian float32 for each arc.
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
		return mail.write(strconv.Itoa(peer), mail.Address, func(buffer *bufio.Writer) error {
			for arc := from; arc < to; arc++ {
				clear(row)
				fill(arc, row)
				for at, value := range row {
					binary.LittleEndian.PutUint32(packed[4*at:], math.Float32bits(value))
				}
				buffer.Write(packed) // Flush returns any error
			}
			return nil
		})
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
