package schema

import (
	"bytes"
	"slices"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format/internal/input"
	"github.com/ballast-ml/ballast/data/format/internal/number"
	"github.com/ballast-ml/ballast/data/format/internal/table"
	"github.com/ballast-ml/ballast/data/internal/naming"
)

// splitNames holds the names of the splits, in lower case.
var splitNames = map[string]data.Split{
	"train": data.Train, "training": data.Train, "test": data.Test, "testing": data.Test, "none": data.NoSplit, "-": data.NoSplit,
	"val": data.Validation, "valid": data.Validation, "validation": data.Validation, "dev": data.Validation,
}

func parseSplit(cell []byte) (data.Split, bool) {
	if split, ok := splitNames[string(cell)]; ok || naming.Missing(cell) {
		return split, true
	}
	lower := bytes.ToLower(cell)
	split, ok := splitNames[string(lower)]
	return split, ok || naming.Missing(lower)
}

// looksLikeSplit reports whether a column's values are "train" and other splits.
func looksLikeSplit(values []string) bool {
	trains := false
	for _, value := range values {
		split, ok := parseSplit([]byte(value))
		if !ok {
			return false
		}
		trains = trains || split == data.Train
	}
	return trains && len(values) > 1
}

// readSplits reads the split column or, with none, the columns train_mask,
// val_mask and test_mask.
func readSplits(cs table.Columns, g *data.Graph) error {
	splits := make([]data.Split, g.Nodes())
	c := cs.Claim(table.RoleSplit, table.SplitKeys...)
	if c != nil {
		for row, cell := range c.Texts() {
			split, ok := parseSplit(cell)
			if !ok {
				return c.Errorf(row, "%s in column %q is not a split; write train, val, test or nothing, or use --ignore %s", input.Quote(cell), c.Name, c.Flag())
			}
			splits[row] = split
		}
		c.Release()
	}
	for _, other := range cs.Free() {
		side := slices.Index(table.MaskKeys, other.Key)
		if c != nil && (side >= 0 || slices.Contains(table.SplitKeys, other.Key)) {
			other.Ignore("another split")
		} else if side >= 0 {
			if err := readMask(other, data.Train+data.Split(side), splits); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(splits, func(split data.Split) bool { return split != data.NoSplit }) {
		g.Splits = splits
	}
	return nil
}

func readMask(c *table.Column, side data.Split, splits []data.Split) error {
	c.Role = table.RoleSplit
	for row, cell := range c.Texts() {
		value, ok := number.ParsePlain(cell, '.')
		if !ok {
			value, ok = number.Truths[string(cell)]
		}
		switch member := value == 1; {
		case !ok && !naming.Missing(cell), value != 0 && !member:
			return c.Errorf(row, "%s in column %q is neither true nor false", input.Quote(cell), c.Name)
		case member && splits[row] != data.NoSplit:
			return c.Errorf(row, "the node is in both %v and %v; splits must not overlap", splits[row], side)
		case member:
			splits[row] = side
		}
	}
	return nil
}
