package inference

import (
	"math"
	"slices"

	"github.com/ballast-ml/ballast/inference/internal/kernel"
)

// singleTables are a field's tables as package kernel reads them.
type singleTables struct {
	kernel  kernel.Kernel // the layout's, or its twin for diagonal tables
	logs    []float64     // W
	middle  []float64     // by table
	entries []float32     // by mix: K = exp(W - middle)
}

// fitsSingle reports whether every table is within the kernel's range.
func fitsSingle(tables []float64, states int) bool {
	for table := range slices.Chunk(tables, states*states) {
		if !(slices.Max(table)-slices.Min(table) <= kernel.MaxRange) {
			return false
		}
	}
	return true
}

// fitsDiagonal reports whether every table suits the kernel for diagonal tables.
func fitsDiagonal(tables []float64, states int) bool {
	for table := range slices.Chunk(tables, states*states) {
		constant := table[1]
		for row := range states {
			for column, value := range table[row*states:][:states] {
				if value != constant && (row != column || value < constant-kernel.MaxRepulsion) {
					return false
				}
			}
		}
	}
	return true
}

func (t *singleTables) load(l *layout, tables []float64) {
	t.logs = tables
	t.middle = t.middle[:0]
	for table := range slices.Chunk(tables, l.States*l.States) {
		t.middle = append(t.middle, (slices.Max(table)+slices.Min(table))/2)
	}
	if t.entries == nil {
		t.entries = allocate(len(l.mixes) * l.kernel.TableSize())
	}
	t.kernel = l.kernel
	if l.kernel.GainsFromDiagonal() && fitsDiagonal(tables, l.States) {
		t.kernel = l.kernel.ForDiagonal()
		t.store(l, t.power)
		return
	}
	// Mixes share the entries of dense tables, so each is computed once.
	powers := make([]float32, len(tables))
	for index := range powers {
		powers[index] = t.power(index)
	}
	t.store(l, func(index int) float32 { return powers[index] })
}

// power returns K at an index of the tables.
func (t *singleTables) power(index int) float32 {
	return float32(math.Exp(t.logs[index] - t.middle[index/(t.kernel.States*t.kernel.States)]))
}

func (t *singleTables) store(l *layout, power func(index int) float32) {
	k := &t.kernel
	for at, views := range l.mixes {
		for lane, view := range views[:k.Lanes] {
			k.Store(t.entries[at*k.TableSize():], lane, func(receiver, sender int) float32 {
				return power(view.index(k.States, receiver, sender))
			})
		}
	}
}

// tableSums gives each of a fixed number of tasks its own sums, and adds them
// in order, so that the workers do not matter.
func (s *single) tableSums(dst []float64, p pass, diagonals bool) {
	const budget = 1 << 22
	outer := s.kernel
	if diagonals {
		outer = s.tables.kernel
	}
	size := len(s.tables.entries)
	tasks := max(1, min(tasksPerColour, budget/max(1, size), len(s.blocks)/max(1, len(s.colours))))
	sums := allocate(tasks * size)
	for _, colour := range s.colours {
		s.team.Run(min(len(colour), tasks), func(worker, task int) {
			for _, b := range share(colour, task, tasks) {
				if s.cancelled() {
					return
				}
				k := s.kernelBlock(&s.workers[worker], b, p)
				if p == linearPass {
					s.tables.kernel.Linear(k)
				} else {
					setUnitChange(k)
				}
				k.Shape, k.Tables = outer.Shape, sums[task*size:]
				outer.Outer(k)
			}
		})
	}
	add := func(index, place int) {
		total := 0.0
		for task := range tasks {
			total += float64(sums[task*size+place])
		}
		dst[index] += total / 2 * float64(s.tables.power(index))
	}
	for at, views := range s.mixes {
		first := at * outer.TableSize()
		for lane, view := range views[:outer.Lanes] {
			outer.EachSum(lane, func(receiver, sender, place int) {
				add(view.index(s.States, receiver, sender), first+place)
			})
		}
	}
}

// setUnitChange makes the factor Belief - dlnM + dlnq of Outer 1.
func setUnitChange(k *kernel.Block) {
	k.Belief = k.Sum
	clear(k.Belief[:len(k.Degrees)*k.Pack()])
	for at := range len(k.Table) * k.Pack() {
		k.Change[at], k.Scratch[at] = 1, 0
	}
}
