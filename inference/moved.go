package inference

const MaxFastSpread = MaxFastRange

func CountingNumbers(nodes int, source, target []int32, weight []float32, modulus float64) []float64 {
	return Structure{Nodes: nodes, Source: source, Target: target}.CountingNumbers(weight, nil, modulus)
}

func CountingNumbersInOrder(times []float64, source, target []int32, weight []float32, modulus float64) []float64 {
	return Structure{Nodes: len(times), Source: source, Target: target, Times: times}.CountingNumbers(weight, nil, modulus)
}
