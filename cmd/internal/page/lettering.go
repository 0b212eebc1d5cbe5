package page

import (
	"image/color"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ballast-ml/ballast/cmd/internal/text"
)

var typeface = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12}

// labelWidth is the width at which a label is laid out and shown. A character
// that the typeface lacks counts as an "n", or as an em if it is wide.
func labelWidth(label string) vg.Length {
	face := font.DefaultCache.Lookup(typeface, typeface.Size)
	var measured strings.Builder
	for _, character := range label {
		if glyph, _ := face.Face.GlyphIndex(nil, character); glyph != 0 {
			measured.WriteRune(character)
		} else {
			measured.WriteString([]string{"", "n", "—"}[min(2, uniseg.StringWidth(string(character)))])
		}
	}
	return face.Width(measured.String())
}

// writeLabel draws a label, aligned by its labelWidth and centred vertically.
func writeLabel(canvas draw.Canvas, at vg.Point, align draw.XAlignment, colour color.Color, label string) {
	at.X += vg.Length(align) * labelWidth(label)
	canvas.FillText(draw.TextStyle{Color: colour, Font: typeface, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}, at, label)
}

// label fits a user's name on one line of a picture.
func label(name string) string { return text.Short(legible(name)) }

// legible blanks the characters that break a line or reorder the text around them.
func legible(name string) string {
	return strings.Map(func(character rune) rune {
		if unicode.In(character, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return character
	}, name)
}
