package format

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
)

// sheetOf returns the XML of a sheet, given as lines with commas between the cells. A semicolon
// stands for a comma in a cell, and a cell that starts with "<" is XML already.
func sheetOf(lines string, merged ...string) string {
	var text strings.Builder
	text.WriteString(`<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><dimension ref="A1:XFD1048576"/><sheetData>`)
	for line := range strings.Lines(lines) {
		text.WriteString("<row>")
		for cell := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), ",") {
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				cell = "<c><v>" + cell + "</v></c>"
			} else if !strings.HasPrefix(cell, "<") {
				cell = `<c t="inlineStr"><is><t>` + html.EscapeString(strings.ReplaceAll(cell, ";", ",")) + "</t></is></c>"
			}
			text.WriteString(cell)
		}
		text.WriteString("</row>")
	}
	text.WriteString("</sheetData><mergeCells>")
	for _, area := range merged {
		fmt.Fprintf(&text, `<mergeCell ref=%q/>`, area)
	}
	return text.String() + "</mergeCells></worksheet>"
}

// partsOf returns the parts of a workbook, given each sheet's name and XML. A name in brackets is hidden.
func partsOf(sheets ...string) files {
	const schema = "http://schemas.openxmlformats.org/"
	const relationships = `<Relationships xmlns="` + schema + `package/2006/relationships">`
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="%sofficeDocument/2006/relationships/%s" Target=%q/>`, id, schema, kind, target)
	}
	parts := files{
		"_rels/.rels": relationships + link("w", "officeDocument", "xl/workbook.xml") + "</Relationships>",
		"xl/styles.xml": `<styleSheet xmlns="` + schema + `spreadsheetml/2006/main"><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts>` +
			`<cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="46"/><xf numFmtId="164"/><xf numFmtId="21"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml": `<sst xmlns="` + schema + `spreadsheetml/2006/main"><si><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>トウキョウ</t></rPh></si></sst>`,
	}
	list, links := "", link("f", "styles", "styles.xml")+link("t", "sharedStrings", "/xl/sharedStrings.xml")
	for pair := range slices.Chunk(sheets, 2) {
		name, state := strings.Trim(pair[0], "()"), "visible"
		if name != pair[0] {
			state = "hidden"
		}
		list += fmt.Sprintf(`<sheet name=%q state=%q r:id=%[1]q/>`, name, state)
		links += link(name, "worksheet", name+".xml")
		parts["xl/"+name+".xml"] = pair[1]
	}
	parts["customXml/item1.xml"] = utf16LE("<query/>") // as Power Query stores it
	parts["xl/workbook.xml"] = `<workbook xmlns="` + schema + `spreadsheetml/2006/main" xmlns:r="` + schema + `officeDocument/2006/relationships"><sheets>` + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = relationships + links + "</Relationships>"
	return parts
}

func bookOf(sheets ...string) string { return zipped(partsOf(sheets...)) }

// nodesIn returns a folder with the clean edges, and the nodes in a workbook.
func nodesIn(sheets ...string) files {
	return files{"nodes.xlsx": bookOf(sheets...), "edges.csv": cleanEdges}
}

// valuesOf reads the column "value" of a workbook.
func valuesOf(t *testing.T, book string, options Options) (values []string, err error) {
	table, err := options.ReadTable(t.Context(), filepath.Join(files{"t.xlsx": book}.save(t), "t.xlsx"), "value")
	if err != nil {
		return nil, err
	}
	for _, row := range table.Rows {
		values = append(values, row.Cells[0])
	}
	return values, nil
}

func TestWorkbookTables(t *testing.T) {
	nodes, edges, about := sheetOf(cleanNodes), sheetOf(cleanEdges), sheetOf("Exported in May\n")
	indented := "Accounts\n\n," + strings.ReplaceAll(cleanNodes, "\n", "\n\n,") + "id,label,split,age,region\n"
	stray := strings.Replace(nodes, "</sheetData>", `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>`, 1)
	check(t, []example{
		{name: "two workbooks", files: files{"nodes.xlsx": bookOf("A", nodes), "edges.xlsm": bookOf("A", edges)}, graph: cleanGraph},
		{name: "a prefix", files: files{"my_nodes.xlsx": bookOf("A", nodes), "my_edges.xlsx": bookOf("A", edges)}, graph: cleanGraph},
		{name: "polars", files: files{"nodes.xlsx": content(t, "testdata/workbooks/polars.xlsx"), "edges.csv": cleanEdges}, graph: cleanGraph},
		{name: "a title, blanks and a repeated header", files: nodesIn("A", sheetOf(indented, "A1:F1")), graph: cleanGraph, note: "above row 3|Accounts"},
		{name: "no header", files: files{"nodes.csv": cleanNodes, "edges.xlsx": bookOf("A", sheetOf("Links\n\na,b\nb,c\n"))}, note: "above row 3"},
		{name: "a comment", files: nodesIn("A", sheetOf(cleanNodes+"# the end\n")), graph: cleanGraph},
		{name: "beside its export", files: files{"nodes.csv": cleanNodes, "nodes.xlsx": "", "old_labels.xlsx": "", "edges.csv": cleanEdges}, graph: cleanGraph, note: "nodes.xlsx|old_labels.xlsx"},
		{name: "beside parts", files: files{"nodes/a.csv": cleanNodes, "nodes/a.xlsx": "", "nodes.xlsx": "", "edges.csv": cleanEdges}, graph: cleanGraph, warning: "a.xlsx"},

		{name: "the visible sheet", files: nodesIn("Empty", sheetOf(""), "(nodes)", edges, "B", nodes), graph: cleanGraph, note: `sheet "B", and not from "nodes"`},
		{name: "the named sheet", files: nodesIn("Old", sheetOf("id,label\n"), "Nodes", nodes), graph: cleanGraph, note: `"Old"`},
		{name: "the sheet with a header", files: nodesIn("About", about, "B", nodes), graph: cleanGraph, note: `"About"`},
		{name: "two sheets with a header", files: nodesIn("May", nodes, "June", nodes), refusal: `"May", "June"|call the one to read "nodes"`},
		{name: "only hidden sheets", files: nodesIn("A", sheetOf(""), "(B)", nodes), refusal: "unhide"},

		{name: "a position", files: nodesIn("About", about, "B", sheetOf("\n"+cleanNodes+"a,x\n")), refusal: `sheet "B", row 9|repeated`},
		{name: "the last cell", files: nodesIn("A", stray), refusal: "row 1048576"},
		{name: "merged across", files: nodesIn("A", sheetOf(cleanNodes, "D5:E5")), refusal: "row 5|D5:E5 are merged"},
		{name: "a merged heading", files: nodesIn("A", sheetOf(cleanNodes, "A1:A2")), refusal: "A1:A2 are merged"},
		{name: "merged down", files: nodesIn("A", sheetOf(cleanNodes, "B2:B3")), refusal: "B2:B3 are merged|merge_cells=False"},
		{name: "merged without end", files: nodesIn("A", sheetOf(cleanNodes, "A9:XFD1048576")), refusal: "expands beyond"},
		{name: "cut short", files: nodesIn("A", nodes[:strings.LastIndex(nodes, "<row>")]), refusal: "cut short"},
	})
}

func TestWorkbookAsData(t *testing.T) {
	g, _, err := Read(t.Context(), "testdata/workbooks/pandas.xlsx", Options{})
	if err != nil || spell(g) != cleanGraph {
		t.Fatal(g, err)
	}
	folder := files{"g.xlsx": bookOf("nodes", sheetOf(cleanNodes), "edges", sheetOf("")), "t.xlsx": bookOf("links", sheetOf(cleanNodes))}.save(t)
	if g, _, err := Read(t.Context(), filepath.Join(folder, "g.xlsx"), Options{}); err != nil || g.Edges.Len() > 0 {
		t.Errorf("an empty sheet of edges gives %v, %v", g, err)
	}
	if _, _, err := Read(t.Context(), filepath.Join(folder, "t.xlsx"), with(data.Reading{Link: []string{"region"}})); err != nil {
		t.Error(err)
	}
}

func TestWorkbookValues(t *testing.T) {
	const formatted = "7|0.123456789012345|123456789012345|1.234567890123457e+19|00501|12.5|3|007|true|" +
		"2024-12-31|2024-12-31|2024-12-31 23:59:59|2024-12-31 23:59:59.25|23:59:59|178200"
	cells := func(cells ...string) string { return bookOf("A", sheetOf("value\n"+strings.Join(cells, "\n"))) }
	for _, c := range []struct{ book, want string }{
		{content(t, "testdata/workbooks/xlsxwriter.xlsx"), formatted},
		{content(t, "testdata/workbooks/openpyxl-1904.xlsx"), formatted},
		{cells(`<c t="s"><v>0</v></c>`, `<c t="e"><v>#N/A</v></c>`, `<c t="d"><v>2024-12-31T00:00:00Z</v></c>`, "a_x000D__x000A_b"), "東京|#N/A|2024-12-31T00:00:00Z|a\nb"},
		{cells(`<c s="1"><v>59</v></c>`, `<c s="1"><v>61</v></c>`, `<c s="1"><v>45657.999999999</v></c>`), "1900-02-28|1900-03-01|2025-01-01"},
		{cells(`<c s="4"><v>0.5</v></c>`, `<c s="4"><v>1.0625</v></c>`, `<c s="4"><v>45657.5</v></c>`), "12:00:00|25:30:00|2024-12-31 12:00:00"},
		{cells(`<c><f>1-1</f><v>0</v></c>`, `<c t="str"><f>""</f><v/></c>`, `<c t="str"><f>A1</f><v>x</v></c>`), "0|x"},
	} {
		values, err := valuesOf(t, c.book, Options{})
		if got := strings.Join(values, "|"); err != nil || got != c.want {
			t.Errorf("read %q, %v\nwant %q", got, err, c.want)
		}
	}
}

func TestWorkbookDecimalMarks(t *testing.T) {
	with := func(last string) files {
		return files{"nodes.xlsx": bookOf("A", sheetOf("id,label,v\na,x,1.234\nb,y,"+last+"\n")), "edges.csv": "source,target\na,b\n"}
	}
	comma := Options{Reading: data.Reading{Decimal: ","}}
	check(t, []example{
		{name: "numbers", files: with("2"), options: comma, graph: "a x v=1.234; b y v=2; a-b"},
		{name: "beside a word", files: with("NA"), options: comma, graph: "a x v=1.234; b y; a-b"},
		{name: "beside a comma", files: with("1;5"), graph: "a x v=1.234; b y v=1.5; a-b"},
		{name: "beside a doubtful comma", files: with("1;500"), refusal: "row 3|--decimal"},
		{name: "with the flag", files: with("1;500"), options: comma, graph: "a x v=1.234; b y v=1.5; a-b"},
	})
}

func TestWorkbookRefusals(t *testing.T) {
	small := partsOf("A", sheetOf("value\n1\n"))
	// withPart adds a part that declares a size.
	withPart := func(name string, size uint64) string {
		var packed bytes.Buffer
		w := zip.NewWriter(&packed)
		for name, text := range small {
			part, _ := w.Create(name)
			part.Write([]byte(text))
		}
		w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})
		w.Close()
		return packed.String()
	}
	repeated := partsOf("A", sheetOf(rows("value", 20_000, func(int) string { return `<c t="s"><v>0</v></c>` })))
	repeated["xl/sharedStrings.xml"] = `<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><t>` + strings.Repeat("x", 32_000) + "</t></si></sst>"
	for _, c := range []struct{ book, refusal string }{
		{content(t, "testdata/workbooks/openpyxl-formula.xlsx"), "row 2|A2 has never been computed"},
		{content(t, "testdata/workbooks/xlsxwriter-formula.xlsx"), "row 2|A2 has never been computed"},
		{"\xd0\xcf\x11\xe0", ".xls workbook"},
		{"\xd0\xcf\x11\xe0" + utf16LE("EncryptedPackage"), "password"},
		{zipped(files{"mimetype": "", "content.xml": ""}), ".ods"},
		{zipped(files{"Index/Document.iwa": ""}), ".numbers"},
		{zipped(files{"_rels/.rels": "", "xl/workbook.bin": ""}), ".xlsb"},
		{zipped(files{"nodes.csv": ""}), "unpack it"},
		{zipped(small)[:300], "cut short"},
		{strings.Replace(zipped(small), "<v>1</v>", "<v>2</v>", 1), "checksum"},
		{withPart("XL/a.xml", 1), "two parts"},
		{withPart("xl/large.xml", 1<<40), "expands beyond"},
		{bookOf("A", sheetOf(rows("value", 50_000, strconv.Itoa))), "--max-memory"},
	} {
		_, err := valuesOf(t, c.book, Options{MaxMemory: 4 << 20})
		mentions(t, fmt.Sprint(err), c.refusal)
	}
	_, err := valuesOf(t, zipped(repeated), Options{})
	mentions(t, fmt.Sprint(err), "expands beyond")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Read(ctx, "testdata/workbooks/pandas.xlsx", Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled reading gives %v", err)
	}
}

func textOutput(texts ...string) Output {
	return Output{Rows: len(texts), Columns: []OutputColumn{{Name: "value", Text: func(row int) string { return texts[row] }}}}
}

func writtenBook(t *testing.T, table Output) string {
	var book strings.Builder
	if _, err := WriteTable(&book, "t.XLSX", table); err != nil {
		t.Fatal(err)
	}
	return book.String()
}

func TestWrittenWorkbook(t *testing.T) {
	texts := []string{"007", "1e5", "12345678901234567890", "=A1", "'=A1", "2024-01-01", "TRUE", "#N/A", "<a&b>", "😀", "a\r\tb\nc", "a_x_b",
		strings.Repeat("é", 32_767)}
	book := writtenBook(t, textOutput(texts...))
	if got, err := valuesOf(t, book, Options{}); err != nil || !slices.Equal(got, texts) {
		t.Errorf("read back %.40q, %v", got, err)
	}
	if book != writtenBook(t, textOutput(texts...)) {
		t.Error("a second writing gives other bytes")
	}
	numbers := []float64{0.123456789012345, math.NaN(), 1.5e-200}
	book = writtenBook(t, Output{Rows: 3, Columns: []OutputColumn{{Name: "value", Number: func(row int) float64 { return numbers[row] }}}})
	if got, err := valuesOf(t, book, Options{}); fmt.Sprint(got) != "[0.123456789012345 1.5e-200]" {
		t.Errorf("read back %q, %v", got, err)
	}
	for limit, table := range map[string]Output{
		"1,048,575 rows": {Rows: 1 << 20},
		"16,384 columns": {Columns: make([]OutputColumn, 1<<14+1)},
		`"\x01", which a workbook would not keep`: textOutput("a\x01b"),
		`"_x000D_"`:         textOutput("a_x000D_b"),
		"32,767 characters": textOutput(strings.Repeat("😀", 1<<14)),
	} {
		_, err := WriteTable(&bytes.Buffer{}, "t.xlsx", table)
		mentions(t, fmt.Sprint(err), limit)
	}
}

// FuzzWorkbook varies one part of a workbook, since the checksum would stop any change to the archive itself.
func FuzzWorkbook(f *testing.F) {
	typed := sheetOf(`Title
id,label,age,region
<c r="A3" s="3"><v>7</v></c>,<c t="b"><v>1</v></c>,<c s="1"><v>45657.5</v></c>,<c t="s"><v>0</v></c>
b,<c t="str"><f>A1</f><v>_x0041_</v></c>,<c t="d"><v>2024-12-31T01:02:03</v></c>
c,<c t="e"><v>#N/A</v></c>,<c s="2"><v>1.5</v></c>,1;5
`, "D3:D4", "A1:C1")
	parts := partsOf("A", typed, "B", sheetOf("About\n"))
	names := []string{"xl/A.xml", "xl/A.xml", "xl/A.xml", "xl/B.xml", "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml", "xl/_rels/workbook.xml.rels"}
	for i, name := range names {
		f.Add(uint8(i), parts[name], uint8(i))
	}
	f.Add(uint8(0), sheetOf(cleanNodes), uint8(0))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, part string, flags uint8) {
		varied := partsOf("A", typed, "B", sheetOf("About\n"))
		varied[names[int(which)%len(names)]] = part
		files{"nodes.xlsx": zipped(varied)}.saveIn(t, folder)
		survives(t, folder, "", flags)
	})
}
