package format2

import (
	"encoding/binary"

	"github.com/x448/float16"
)

// PackHalves writes numbers in half precision, little end first.
func PackHalves(values []float32) []byte {
	packed := make([]byte, 0, 2*len(values))
	for _, value := range values {
		packed = binary.LittleEndian.AppendUint16(packed, float16.Fromfloat32(value).Bits())
	}
	return packed
}

// UnpackHalves is the inverse of PackHalves.
func UnpackHalves(packed []byte) []float32 {
	values := make([]float32, len(packed)/2)
	for at := range values {
		values[at] = float16.Frombits(binary.LittleEndian.Uint16(packed[2*at:])).Float32()
	}
	return values
}

// Node is a record of Tree.Nodes.
type Node struct {
	Column int32
	Left   uint16
	Bin    uint8
}

const nodeSize = 7

// PackNodes writes each node's fields in their order, little end first.
func PackNodes(nodes []Node) []byte {
	packed := make([]byte, 0, nodeSize*len(nodes))
	for _, node := range nodes {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(node.Column))
		packed = binary.LittleEndian.AppendUint16(packed, node.Left)
		packed = append(packed, node.Bin)
	}
	return packed
}

// UnpackNodes is the inverse of PackNodes.
func UnpackNodes(packed []byte) []Node {
	nodes := make([]Node, len(packed)/nodeSize)
	for at := range nodes {
		record := packed[at*nodeSize:]
		nodes[at] = Node{int32(binary.LittleEndian.Uint32(record)), binary.LittleEndian.Uint16(record[4:]), record[6]}
	}
	return nodes
}
