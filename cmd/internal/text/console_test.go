package text

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongTaskInAPipeWritesPlainLines(t *testing.T) {
	for quiet, want := range map[bool]string{false: "progress: training, 5 s\nprogress: tuning, 10 s, about 40%\n", true: ""} {
		synctest.Test(t, func(t *testing.T) { // on a fake clock
			var stream strings.Builder
			console := Console{Stream: &stream, Quiet: quiet}
			console.Begin("reading").End()
			task := console.Begin("training")
			time.Sleep(7 * time.Second)
			task.Report(0.4, "tuning")
			time.Sleep(7 * time.Second)
			task.End()
			time.Sleep(time.Hour)
			if stream.String() != want {
				t.Errorf("the console shows %q", stream.String())
			}
		})
	}
}
