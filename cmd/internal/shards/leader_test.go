package shards

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/cmd/internal/text"
	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/shard"
)

func TestAWarningOfSeveralShardsIsShownOnce(t *testing.T) {
	dashes := func(column, count string) data.Warning {
		return data.Warning{Code: "dashes", Subject: column, Text: strconv.Quote(column) + " has " + count}
	}
	box := t.TempDir()
	mail := shard.Mail{Inbox: box, Outbox: box}
	for number, warnings := range [][]data.Warning{{dashes("age", "3 dashes")}, nil, {dashes("age", "1 dash"), dashes("fee", "2 dashes")}} {
		var r report
		r.warn(warnings...)
		name := strconv.Itoa(number)
		if err := mail.Put(leaderAddress, name, r); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(filepath.Join(box, leaderAddress+"."+name), filepath.Join(box, name)); err != nil {
			t.Fatal(err)
		}
	}
	var shown strings.Builder
	l := leader{Job: Job{Shards: 3, Mail: mail, Console: &text.Console{Stream: &shown}}, ctx: t.Context()}
	var m memory
	for range 2 { // the second turn shows nothing new
		if err := l.collectReports(&m, func(int, *report) {}); err != nil {
			t.Fatal(err)
		}
	}
	const want = `warning: "age" has 3 dashes (the figures are of one shard; 2 of 3 say the like)
warning: "fee" has 2 dashes (the figures are of one shard; 1 of 3 say the like)
`
	if shown.String() != want {
		t.Errorf("got\n%swant\n%s", shown.String(), want)
	}
}
