package inference

import (
	"cmp"
	"slices"
	"sort"
)

// timeline is a structure with Times, arranged for one pass in their order. A place is a
// node's number in that order. Solvers share it, unchanged.
//
// An edge between two times is an arc, along which a message goes only to the later node. All of a node's arcs
// that use one table carry one message, which is computed once: that is an outlet.
type timeline struct {
	Structure
	tables int

	order, placeOf []int32 // the node at each place, and the reverse

	arcStart []int32 // by the receiver's place
	arcs     []arc

	outletStart []int32 // by the sender's place
	outlets     []view  // as the receivers see the table

	timeSlices []timeSlice
	slot       []int32 // by edge: an arc's outlet, or an edge's number in its slice
}

type arc struct {
	outlet int32
	rho    float64
}

// timeSlice is the nodes of one time that have edges to each other. They take the places
// in [from, to), and its structure numbers them from 0.
type timeSlice struct {
	from, to int
	Structure
}

func newTimeline(s Structure) (*timeline, error) {
	tables, err := s.check()
	if err != nil {
		return nil, err
	}
	t := &timeline{Structure: s, tables: tables, slot: make([]int32, len(s.Source))}
	t.placeNodes()
	t.placeArcs()
	return t, nil
}

func (s Structure) isArc(edge int) bool { return s.Times[s.Source[edge]] != s.Times[s.Target[edge]] }

// laterEnd returns the end of an arc that receives its message.
func (s Structure) laterEnd(edge int) end {
	if s.Times[s.Source[edge]] > s.Times[s.Target[edge]] {
		return end(2 * edge)
	}
	return end(2*edge + 1)
}

// placeNodes sorts the nodes by time, and finds the slices. Neither depends on a later node.
func (t *timeline) placeNodes() {
	coupled := make([]int8, t.Nodes)
	for edge, source := range t.Source {
		if !t.isArc(edge) {
			coupled[source], coupled[t.Target[edge]] = 1, 1
		}
	}
	t.order, t.placeOf = make([]int32, t.Nodes), make([]int32, t.Nodes)
	for node := range t.order {
		t.order[node] = int32(node)
	}
	slices.SortFunc(t.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.Times[a], t.Times[b]), int(coupled[a]-coupled[b]), int(a-b))
	})
	sliceOf := make([]int32, t.Nodes)
	for place, node := range t.order {
		t.placeOf[node] = int32(place)
		if coupled[node] == 0 {
			continue
		}
		if last := len(t.timeSlices) - 1; last < 0 || t.Times[t.order[t.timeSlices[last].from]] != t.Times[node] {
			t.timeSlices = append(t.timeSlices, timeSlice{from: place, Structure: Structure{States: t.States}})
		}
		sliceOf[node] = int32(len(t.timeSlices) - 1)
		m := &t.timeSlices[sliceOf[node]]
		m.to = place + 1
		m.Nodes++
	}
	for edge, source := range t.Source {
		if !t.isArc(edge) {
			m := &t.timeSlices[sliceOf[source]]
			t.slot[edge] = int32(len(m.Source))
			m.addEdge(t.placeOf[source]-int32(m.from), t.placeOf[t.Target[edge]]-int32(m.from), t.tableOf(edge), t.Rho[edge])
		}
	}
}

func (s *Structure) addEdge(source, target int32, table int, rho float64) {
	s.Source, s.Target = append(s.Source, source), append(s.Target, target)
	s.TableOf, s.Rho = append(s.TableOf, int32(table)), append(s.Rho, rho)
}

func (t *timeline) placeArcs() {
	senderStart, bySender := t.arcsByPlace(func(edge int) end { return t.laterEnd(edge).opposite() })
	t.outletStart = make([]int32, t.Nodes+1)
	for place := range t.Nodes {
		first := len(t.outlets)
		for _, edge := range bySender[senderStart[place]:senderStart[place+1]] {
			seen := t.viewFrom(t.laterEnd(int(edge)))
			at := slices.Index(t.outlets[first:], seen)
			if at < 0 {
				at = len(t.outlets) - first
				t.outlets = append(t.outlets, seen)
			}
			t.slot[edge] = int32(first + at)
		}
		t.outletStart[place+1] = int32(len(t.outlets))
	}
	var byReceiver []int32
	t.arcStart, byReceiver = t.arcsByPlace(t.laterEnd)
	t.arcs = make([]arc, len(byReceiver))
	for at, edge := range byReceiver {
		t.arcs[at] = arc{t.slot[edge], t.Rho[edge]}
	}
}

// arcsByPlace is a counting sort of the arcs' edges, by the place of one of their ends.
func (t *timeline) arcsByPlace(endOf func(edge int) end) (start, edges []int32) {
	start = make([]int32, t.Nodes+2)
	places := make([]int32, len(t.Source))
	for edge := range t.Source {
		places[edge] = unused
		if t.isArc(edge) {
			places[edge] = t.placeOf[t.nodeAt(endOf(edge))]
			start[places[edge]+2]++
		}
	}
	for at := 2; at < len(start); at++ {
		start[at] += start[at-1]
	}
	edges = make([]int32, start[t.Nodes+1])
	for edge, place := range places {
		if place != unused {
			edges[start[place+1]] = int32(edge)
			start[place+1]++
		}
	}
	return start[:t.Nodes+1], edges
}

func (t *timeline) arcsInto(place int) []arc { return t.arcs[t.arcStart[place]:t.arcStart[place+1]] }

// placesUpTo counts the nodes that are no later than a time.
func (t *timeline) placesUpTo(time float64) int {
	return sort.Search(t.Nodes, func(place int) bool { return t.Times[t.order[place]] > time })
}

// sliceAt returns the slice that holds a place.
func (t *timeline) sliceAt(place int) int {
	return sort.Search(len(t.timeSlices), func(at int) bool { return t.timeSlices[at].to > place })
}

// walk visits, in order, the first so many places: each node that has no edge
// within its time, and each slice. It stops at an error.
func (t *timeline) walk(places int, lone func(place int), together func(timeSlice int) error) error {
	place := 0
	for at, m := range t.timeSlices {
		if m.from >= places {
			break
		}
		for ; place < m.from; place++ {
			lone(place)
		}
		if err := together(at); err != nil {
			return err
		}
		place = m.to
	}
	for ; place < places; place++ {
		lone(place)
	}
	return nil
}

// walkBack is the reverse of a whole walk.
func (t *timeline) walkBack(lone func(place int), together func(timeSlice int) error) error {
	place := t.Nodes - 1
	for at, m := range slices.Backward(t.timeSlices) {
		for ; place >= m.to; place-- {
			lone(place)
		}
		if err := together(at); err != nil {
			return err
		}
		place = m.from - 1
	}
	for ; place >= 0; place-- {
		lone(place)
	}
	return nil
}

// passes returns how many places each pass of inference takes, and the labels that it reveals. The
// first pass reveals them, for the nodes after the horizon. The second reveals none, and overwrites the earlier nodes.
func (t *timeline) passes(r Revealed) []pastPass {
	early := t.placesUpTo(r.Horizon)
	if r.States == nil || early == t.Nodes {
		return []pastPass{{places: t.Nodes}}
	}
	return []pastPass{{t.Nodes, r.States}, {places: early}}
}

// pastPass is one pass of inference over the first so many places.
type pastPass struct {
	places   int
	revealed []int32 // by node, or nil
}

func (p pastPass) stateOf(node int32) int32 {
	if p.revealed == nil {
		return Free
	}
	return p.revealed[node]
}
