package table

import (
	"math"
	"testing"
)

func TestCellsKeepTheirValues(t *testing.T) {
	for _, c := range []struct {
		kind   Type
		cell   []byte
		number float64
		text   string
	}{
		{Int, AppendInt(nil, -7), -7, "-7"},
		{Int, AppendInt(nil, 1<<53+1), 1 << 53, "9007199254740993"},
		{Uint, AppendUint(nil, math.MaxUint64), 1 << 64, "18446744073709551615"},
		{Bool, AppendUint(nil, 0), 0, "false"},
		{Float32, AppendFloat(nil, float64(float32(0.1))), 0.1, "0.1"},
		{Float32, AppendFloat(nil, 1<<40), 1 << 40, "1099511627776"},
		{Float64, AppendFloat(nil, math.Copysign(0, -1)), 0, "0"},
		{Float64, AppendFloat(nil, 1.0/3), 1.0 / 3, "0.3333333333333333"},
		{Float64, AppendFloat(nil, math.NaN()), math.NaN(), ""},
		{Decimal, []byte("-125e-1"), -12.5, "-125e-1"},
	} {
		if got := c.kind.Number(c.cell); math.Float64bits(got) != math.Float64bits(c.number) {
			t.Errorf("%s has the value %v", c.text, got)
		}
		if got := string(c.kind.AppendText(nil, c.cell)); got != c.text {
			t.Errorf("%s is spelled %q", c.text, got)
		}
	}
}
