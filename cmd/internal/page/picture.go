package page

import (
	"fmt"
	"html"
	"html/template"
	"io"
	"regexp"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// picture is something that can be drawn, with its size.
type picture struct {
	width, height vg.Length
	paint         func(draw.Canvas)
}

// shapes returns what goes inside an svg element. The canvas escapes all text.
func (p picture) shapes() string {
	canvas := vgsvg.New(p.width, p.height)
	p.paint(draw.New(canvas))
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // a Builder cannot fail
	_, root, _ := strings.Cut(document.String(), "<svg")
	_, inside, _ := strings.Cut(root, ">")
	return strings.NewReplacer(
		`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `style="`,
		`"data:image/jpg;`, `"data:image/png;`, // which is what it holds
		"</svg>\n", "",
	).Replace(textElement.ReplaceAllStringFunc(inside, fixWidth))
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
	return template.HTML(fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 %.0f %.0f" `+
		`width="%.0[1]fpt" height="%.0[2]fpt" font-family="Liberation Sans, Arial, Helvetica, sans-serif" role="img" aria-label="%s">%s</svg>`,
		p.width, p.height, template.HTMLEscapeString(description), p.shapes()))
}

func (p picture) writePNG(w io.Writer) error {
	const dotsPerInch = 200
	canvas := vgimg.NewWith(vgimg.UseWH(p.width, p.height), vgimg.UseDPI(dotsPerInch))
	p.paint(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
