package page

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// measure runs beside frames that hold the pages, which allow no script of their own.
const measure = `<script>
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
	const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	all("details").forEach(fold => fold.open = true);
	const box = element => element.getBoundingClientRect();
	return {
		name: frame.name,
		title: page.querySelector(".masthead b").innerText,
		intruders: all("u").length + frame.contentWindow.performance.getEntriesByType("resource").length,
		pictures: all("svg").filter(picture => box(picture).width > 250 && box(picture).height > 100).length,
		spilling: all("html, .card").filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 30)),
		cropped: all("svg text").filter(e => box(e).left < box(e.ownerSVGElement).left - 2 ||
			box(e).right > box(e.ownerSVGElement).right + 2).map(e => e.textContent),
	};
}));
</script>`

func TestLaysOutInChromium(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("BALLAST_TEST_ALL") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	frames := `<!doctype html><meta charset="utf-8">` + measure
	const wideFont = `<style>svg text { font-family: monospace; font-weight: bold; letter-spacing: 3px }</style>`
	long, foreign := written(untrainedReport(marked(halfLabelled(blocks(300, 7))))), written(untrainedReport(inManyScripts()))
	pages := map[string]string{
		"plain": written(trainedReport(halfLabelled(blocks(300, 2)))), "40 classes": written(untrainedReport(blocks(500, 40))),
		"suspects": written(trainedReport(marked(skewed()))), "long names": long, "long names in a wide font": long + wideFont,
		"many scripts": foreign, "many scripts in a wide font": foreign + wideFont,
	}
	for name, page := range pages {
		page = html.EscapeString(page)
		for _, width := range []int{360, 1280} {
			frames += fmt.Sprintf(`<iframe name="%s at %d" width="%[2]d" height="800" srcdoc="%s"></iframe>`, name, width, page)
		}
	}
	var views []struct {
		Name, Title         string
		Intruders, Pictures int
		Spilling, Cropped   []string
	}
	body := render(t, browser, frames)
	if json.Unmarshal([]byte(body), &views) != nil || len(views) != 2*len(pages) {
		t.Fatalf("the script did not measure the pages: %.200s", body)
	}
	for _, view := range views {
		if view.Title != markup || view.Intruders > 0 || view.Pictures < 5 || len(view.Spilling)+len(view.Cropped) > 0 {
			t.Errorf("%+v", view)
		}
	}
}

// render opens a document as a local file, and returns the text of its body once it has loaded.
func render(t *testing.T, browser, document string) string {
	folder := t.TempDir()
	path := filepath.Join(folder, "frames.html")
	if err := os.WriteFile(path, []byte(document), 0o666); err != nil {
		t.Fatal(err)
	}
	flags := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --dump-dom`)
	if os.Geteuid() == 0 { // Chromium refuses to start otherwise
		flags = append(flags, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command, log := exec.CommandContext(ctx, browser, append(flags, "--user-data-dir="+filepath.Join(folder, "profile"), path)...), new(strings.Builder)
	command.Stderr, command.WaitDelay = log, 10*time.Second
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	_, body, _ := strings.Cut(string(output), "<body>")
	body, _, _ = strings.Cut(body, "</body>")
	return html.UnescapeString(body)
}
