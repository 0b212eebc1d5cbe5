package eliminate

// queue is a tournament tree of nodes: the lowest rank wins, then the lowest node.
type queue struct {
	rank   []float64
	winner []int32 // entry i is the winner of 2i and 2i + 1; the second half holds the nodes
}

func newQueue(nodes int, rank priority) *queue {
	q := &queue{rank: make([]float64, nodes), winner: make([]int32, 2*nodes)}
	for node := range int32(nodes) {
		q.winner[nodes+int(node)] = node
		q.update(node, rank(node))
	}
	return q
}

func (q *queue) first() int32 { return q.winner[1] }

func (q *queue) update(node int32, rank float64) {
	q.rank[node] = rank
	for i := (len(q.rank) + int(node)) / 2; i > 0; i /= 2 {
		a, b := q.winner[2*i], q.winner[2*i+1]
		if q.rank[b] < q.rank[a] || q.rank[b] == q.rank[a] && b < a {
			a = b
		}
		q.winner[i] = a
	}
}
