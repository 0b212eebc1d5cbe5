//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

// startPredicting returns a predict that is part of the way through writing far
// more than a pipe holds.
func startPredicting(t *testing.T) (predict *exec.Cmd, stdout io.ReadCloser, stderr *bytes.Buffer) {
	t.Helper()
	folder := t.TempDir()
	ballast := func(line string) *exec.Cmd {
		command := exec.Command("ballast", strings.Fields(line)...)
		command.Dir = folder
		return command
	}
	for _, line := range []string{"generate -o small --size 200 --degree 1", "generate -o large --size 20000 --degree 1", "train small -o model --no-tune"} {
		if output, err := ballast(line).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	predict, stderr = ballast("predict model large --new-graph"), new(bytes.Buffer)
	predict.Stderr = stderr
	stdout, err := predict.StdoutPipe()
	if err == nil {
		err = predict.Start()
	}
	if err == nil {
		_, err = stdout.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	return predict, stdout, stderr
}

func TestInterruptEndsWithStatus130(t *testing.T) { endsCleanly(t, os.Interrupt) }

func TestHangUpIsAnInterrupt(t *testing.T) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // or under nohup the command would inherit its being ignored
	defer signal.Reset(syscall.SIGHUP)
	endsCleanly(t, syscall.SIGHUP)
}

func endsCleanly(t *testing.T, ending os.Signal) {
	predict, stdout, stderr := startPredicting(t)
	if err := predict.Process.Signal(ending); err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	// Nothing drains the pipe, so the command cannot finish by itself.
	if err := predict.Wait(); predict.ProcessState.ExitCode() != 130 || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("predict ended with %v, and said %q", err, stderr)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	predict, stdout, stderr := startPredicting(t)
	stdout.Close()
	err := predict.Wait()
	if predict.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGPIPE || stderr.Len() > 0 {
		t.Errorf("predict ended with %v, and said %q", err, stderr)
	}
}
