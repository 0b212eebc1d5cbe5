package kernel

// TableSize returns the floats in a slot's entry of Tables.
func (s Shape) TableSize() int { return s.Pack() * s.Stride }

// Store writes a lane's K into a slot's entry of Tables, which must be new or have
// been written only by Store.
func (k *Kernel) Store(entry []float32, lane int, at func(receiver, sender int) float32) {
	if k.Diagonal {
		k.storeDiagonal(entry, at)
		return
	}
	// K is 1 for a receiver's state beyond States, and stays 0 for a sender's.
	for receiver := range k.Stride {
		for sender := range k.States {
			value := float32(1)
			if receiver < k.States {
				value = at(receiver, sender)
			}
			entry[k.place(lane, receiver, sender)] = value
		}
	}
}

// storeDiagonal writes two packs: the constant, and the diagonal's excess over it.
// Both are 0 beyond States.
func (k *Kernel) storeDiagonal(entry []float32, at func(receiver, sender int) float32) {
	clear(entry[:2*k.Stride])
	constant := at(0, 1)
	for state := range k.States {
		entry[state] = constant
		entry[k.Stride+state] = at(state, state) - constant
	}
}

// EachSum visits the sums that Outer makes for a lane, with the place of each in a
// slot's entry of Tables.
func (k *Kernel) EachSum(lane int, visit func(receiver, sender, place int)) {
	for receiver := range k.States {
		if k.Diagonal {
			visit(receiver, receiver, receiver)
			continue
		}
		for sender := range k.States {
			visit(receiver, sender, k.place(lane, receiver, sender))
		}
	}
}

// place returns where a lane keeps an entry of a dense table.
func (k *Kernel) place(lane, receiver, sender int) int {
	switch {
	case !k.vector:
		return (lane*k.Stride+receiver)*k.Stride + sender
	case k.Stride > width:
		return sender*k.Stride + receiver
	}
	// Pack x holds K[r][r ^ x], and multiplies q with its entries permuted to q[r ^ x].
	return (receiver^sender)*width + lane*k.Stride + receiver
}
