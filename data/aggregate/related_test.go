package aggregate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// event is a row of a related table. Its times are in seconds.
type event struct {
	key, kind          int32
	time, amount, done float64
}

// shop has few keys and times, so that there are ties, blanks, and days without a clock.
type shop struct {
	keys   []int32
	times  []float64
	events []event
}

func newShop(random *rand.Rand) (s shop) {
	instant := func() float64 { return float64(random.IntN(15)*day + random.IntN(3)*3600) }
	orBlank := func(value float64) float64 {
		if random.IntN(5) == 0 {
			return math.NaN()
		}
		return value
	}
	for range 30 {
		s.keys, s.times = append(s.keys, random.Int32N(5)-1), append(s.times, instant())
	}
	for range random.IntN(150) {
		s.events = append(s.events, event{random.Int32N(4) - 1, random.Int32N(4) - 1, instant(), orBlank(random.NormFloat64()), orBlank(instant())})
	}
	return s
}

func (s shop) aggregates(timed bool) map[string][]float64 {
	table := Table{Name: "t", Keys: 4, NodeKey: s.keys, Dated: true}
	times, amounts, done := Numbers{"time", []float64{}}, Numbers{Name: "amount"}, Numbers{Name: "done"}
	kinds := Category{Name: "kind", Levels: 3}
	for _, e := range s.events {
		table.RowKey, kinds.Codes = append(table.RowKey, e.key), append(kinds.Codes, e.kind)
		times.Values, amounts.Values, done.Values = append(times.Values, e.time), append(amounts.Values, e.amount), append(done.Values, e.done)
	}
	if timed {
		table.Times = times.Values
	}
	table.Columns = []Column{NumberOf(amounts), CodesOf(kinds), IndicatorOf(kinds, "b", 1), GapOf(times, done)}
	maker := Maker{Plan: &Plan{}, Nodes: len(s.keys), Times: s.times}
	maker.AddTable(table)
	made := map[string][]float64{}
	for _, column := range maker.Made {
		made[column.Name] = column.Values
	}
	return made
}

// passed is the rule in other words than the code's: a day must have ended, and an instant be earlier.
func passed(date, now float64) bool {
	if int(date)%day == 0 {
		return date+day <= now
	}
	return date < now
}

// rank orders the dates of a day, with the one that has no clock last.
func rank(date float64) float64 {
	if int(date)%day == 0 {
		return date + day - 1
	}
	return date
}

type observation struct{ rank, value float64 }

func meanOf(seen []observation, counts func(observation) bool) float64 {
	var n, sum float64
	for _, o := range seen {
		if counts(o) {
			n, sum = n+1, sum+o.value
		}
	}
	return sum / n
}

// defineNumber gives the aggregates of a number by their definitions.
func defineNumber(want map[string]float64, name string, seen []observation) {
	slices.SortFunc(seen, func(a, b observation) int { return cmp.Compare(b.rank, a.rank) })
	total, least, greatest := 0.0, math.NaN(), math.NaN()
	for i, o := range seen {
		total += o.value
		if i == 0 {
			least, greatest = o.value, o.value
		}
		least, greatest = min(least, o.value), max(greatest, o.value)
	}
	want["total "+name], want["mean "+name], want["least "+name], want["greatest "+name] = total, total/float64(len(seen)), least, greatest
	for fact, latest := range map[string]int{"last %s": 1, "mean %s of the last 3": 3, "mean %s of the last 10": 10} {
		last, sum := seen[:min(latest, len(seen))], 0.0
		for _, o := range last {
			sum += meanOf(seen, func(other observation) bool { return other.rank == o.rank })
		}
		want[fmt.Sprintf(fact, name)] = sum / float64(len(last))
	}
}

// define gives a node's aggregates by a scan of the whole table. One that it leaves out is blank.
func (s shop) define(node int, timed bool) map[string]float64 {
	now, want := s.times[node], map[string]float64{}
	if s.keys[node] < 0 {
		return want
	}
	var times []float64
	var amounts, flags, gaps []observation
	kinds := map[int32]bool{}
	for _, e := range s.events {
		if e.key != s.keys[node] || timed && !passed(e.time, now) {
			continue
		}
		times = append(times, e.time)
		if !math.IsNaN(e.amount) {
			amounts = append(amounts, observation{rank(e.time), e.amount})
		}
		if e.kind >= 0 {
			kinds[e.kind] = true
			flags = append(flags, observation{rank(e.time), float64(e.kind % 2)})
		}
		if !math.IsNaN(e.done) && (!timed || passed(e.done, now)) {
			gaps = append(gaps, observation{max(rank(e.time), rank(e.done)), (e.done - e.time) / day})
		}
	}
	defineNumber(want, "amount", amounts)
	defineNumber(want, "kind=b", flags)
	defineNumber(want, "days from time to done", gaps)
	want["rows"], want["earlier rows"], want["different values of kind"] = float64(len(times)), float64(len(times)), float64(len(kinds))
	slices.SortFunc(times, func(a, b float64) int { return cmp.Compare(rank(b), rank(a)) })
	for fact, back := range map[string]int{"last": 1, "third last": 3, "tenth last": 10} {
		if back <= len(times) {
			want["time since the "+fact] = now - times[back-1]
			want["time since the first"] = now - slices.Min(times)
			want["rows per unit of time"] = float64(len(times)) / (now - slices.Min(times))
		}
	}
	return want
}

func TestTablesMatchTheirDefinitions(t *testing.T) {
	for seed := range uint64(40) {
		s := newShop(rand.New(rand.NewPCG(seed, 0)))
		for timed, columns := range map[bool]int{true: 22, false: 12} {
			made := s.aggregates(timed)
			if len(made) != columns {
				t.Fatalf("timed %v: %d aggregates, want %d", timed, len(made), columns)
			}
			for node := range s.keys {
				defined := s.define(node, timed)
				for name, values := range made {
					want, isDefined := defined[name[len("t: "):]]
					if !isDefined {
						want = math.NaN()
					}
					if got := values[node]; math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-9*math.Abs(want)+1e-13 {
						t.Fatalf("seed %d, timed %v, node %d: %s is %v, want %v", seed, timed, node, name, got, want)
					}
				}
			}
		}
	}
}

// The table is exported again at a node's time, in another order. The node must keep every bit.
func TestNoLaterRowReachesANode(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		s := newShop(random)
		whole := s.aggregates(true)
		for node, now := range s.times {
			early := s
			early.events = slices.DeleteFunc(slices.Clone(s.events), func(e event) bool { return e.time >= now })
			for i, e := range early.events {
				if e.done >= now {
					early.events[i].done = math.NaN()
				}
			}
			random.Shuffle(len(early.events), func(i, j int) { early.events[i], early.events[j] = early.events[j], early.events[i] })
			for name, values := range early.aggregates(true) {
				if cmp.Compare(values[node], whole[name][node]) != 0 {
					t.Fatalf("seed %d, node %d: %s moves from %v to %v", seed, node, name, whole[name][node], values[node])
				}
			}
		}
	}
}
