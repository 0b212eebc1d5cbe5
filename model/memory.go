package model

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/inference"
	"github.com/ballast-ml/ballast/model/scores"
)

// WorkingMemory estimates the bytes that the model's features and weights take on a
// graph, beside the model itself, the graph and its messages.
func (m *Model) WorkingMemory(g *data.Graph) int64 {
	t := m.parts.Template
	nodes, edges := int64(g.Nodes()), int64(g.Edges.Len())
	classes := int64(len(t.Classes)+7) / 8 * 8 // as the products pad them
	bytes := 24*int64(t.Size()) + t.Recipe.DenseMemory(nodes)
	if t.Hops > 0 || t.Recipe.Components != nil { // the neighbours' mean, and rows to multiply
		bytes += 32*edges + 8*classes*nodes
	}
	if sc := scores.Of(t.Recipe); sc != nil {
		bytes += sc.WorkingMemory(nodes, edges, classes)
	}
	return bytes
}

// checkSearchMemory refuses a search for MAP that the options leave no room for. The search
// has two copies of each edge's table, and may eliminate within 128 MiB.
func (o Options) checkSearchMemory(s inference.Structure) error {
	const perEdge, perNode, elimination = 600, 600, 1 << 27
	states := int64(s.States)
	need := int64(len(s.Source))*(16*states*states+perEdge) + int64(s.Nodes)*(48*states+perNode) + elimination
	if o.SpareMemory == 0 || need <= o.SpareMemory {
		return nil
	}
	return fmt.Errorf("MAP must search for a better labelling, which needs about %s more than the memory limit allows; raise it with --max-memory",
		humanize.IBytes(uint64(need-o.SpareMemory)))
}
