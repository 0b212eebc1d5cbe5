package app

import "github.com/urfave/cli/v2"

// entropy holds the flags that choose the entropy of marginal inference.
type entropy struct {
	name    string
	modulus float64
}

func (e *entropy) flags(defaultModulus string) []cli.Flag {
	return []cli.Flag{
		choiceFlag(&e.name, "entropy NAME", "convex (the default), or bethe, which is exact on trees but has no guarantee", "convex", "bethe"),
		floatFlag(&e.modulus, "modulus X", "how strongly concave the convex entropy is (default "+defaultModulus+")", above(0, 1)),
	}
}

func (e *entropy) bethe() bool { return e.name == "bethe" }

func (e *entropy) check() error {
	if e.bethe() && e.modulus != 0 {
		return usage("--entropy bethe has no --modulus; leave out one of them")
	}
	return nil
}
