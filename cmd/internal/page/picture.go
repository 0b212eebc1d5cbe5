package page

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/ballast-ml/ballast/cmd/internal/text"
)

// picture is something that can be drawn, with its size.
type picture struct {
	width, height vg.Length
	paint         func(draw.Canvas)
}

var textElement = regexp.MustCompile(`<text([^>]*)>([^<]*)`)

// fixWidth makes a text element as wide as the layout assumed, whatever font the viewer has.
func fixWidth(element string) string {
	parts := textElement.FindStringSubmatch(element)
	width := labelWidth(html.UnescapeString(parts[2]))
	return fmt.Sprintf(`<text textLength="%.1f" lengthAdjust="spacingAndGlyphs"%s>%s`, width, parts[1], parts[2])
}

// svg returns an element that can stand alone or inside a page. It prefers
// fonts with the widths of the typeface, which need no stretching.
func (p picture) svg(description string) template.HTML {
	canvas := vgsvg.New(p.width, p.height)
	p.paint(draw.New(canvas)) // the canvas escapes all text
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // a Builder cannot fail
	_, root, _ := strings.Cut(document.String(), "<svg")
	_, inside, _ := strings.Cut(root, ">")
	shapes := strings.NewReplacer(
		`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `style="`,
		`"data:image/jpg;`, `"data:image/png;`, // which is what it holds
		"</svg>\n", "",
	).Replace(textElement.ReplaceAllStringFunc(inside, fixWidth))
	return template.HTML(fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 %.0f %.0f" `+
		`width="%.0[1]fpt" height="%.0[2]fpt" font-family="Liberation Sans, Arial, Helvetica, sans-serif" role="img" aria-label="%s">%s</svg>`,
		p.width, p.height, template.HTMLEscapeString(description), shapes))
}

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
func label(name string) string { return text.Short(strings.Join(strings.Fields(name), " ")) }
