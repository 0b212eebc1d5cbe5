package app

// How the commands that apply a model keep within --max-memory.

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// overhead is the memory that the program needs beside its data; up to three quarters are outside the heap.
const overhead = 32 << 20

// The bytes of memory for each byte of a model's file: while it is decoded, and afterwards.
const loadingFactor, heldFactor = 6, 3

// limitHeap keeps garbage from adding to the estimates, which are of live memory.
func limitHeap(most int64) {
	if most > 0 {
		debug.SetMemoryLimit(max(most-overhead*3/4, overhead/4))
	}
}

func tooLarge(work string, need, most int64) error {
	return fmt.Errorf("%s needs about %s of memory with the program itself, over the limit of %s; raise --max-memory",
		work, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(most)))
}

// loadWithin loads a model, and reserves its memory. It reads no more of the file than it has room to decode.
func (f *modelFlags) loadWithin(file io.Reader) (*model.Model, error) {
	if f.MaxMemory == 0 {
		return model.Load(file)
	}
	limitHeap(f.MaxMemory)
	room := max(0, f.MaxMemory-overhead) / loadingFactor
	rest := &io.LimitedReader{R: file, N: room + 1}
	m, err := model.Load(rest)
	size := room + 1 - rest.N
	if size > room {
		const largestModel = 1 << 31
		unread, _ := io.Copy(io.Discard, io.LimitReader(file, largestModel)) // only to tell the size
		return nil, tooLarge("loading the model", overhead+loadingFactor*(size+unread), f.MaxMemory)
	}
	f.HeldMemory = overhead + heldFactor*size
	debug.FreeOSMemory()
	return m, err
}

// checkMemory refuses a model and a graph that do not fit together. It leaves the spare
// memory to the search of MAP, and to tuning.
func (f *modelFlags) checkMemory(m *model.Model, g *data.Graph) error {
	if f.MaxMemory == 0 {
		return nil
	}
	predicted := *g
	predicted.Classes = m.Classes() // the data may have fewer, or no labels at all
	once := format.PredictionMemory(&predicted) + m.WorkingMemory(g)
	runs := 1 + f.heldRuns
	if f.options.Decoder != "" && f.options.Decoder != model.Marginal { // it runs beside the marginals
		runs++
	}
	need := f.HeldMemory + runs*once
	if f.trainsAgain {
		need += format.TrainingMemory(&predicted) + 2*(f.HeldMemory-overhead) // and a new model, as it is encoded
	}
	if need >= f.MaxMemory {
		return tooLarge("applying the model to this data", need, f.MaxMemory)
	}
	f.options.SpareMemory = f.MaxMemory - need
	return nil
}
