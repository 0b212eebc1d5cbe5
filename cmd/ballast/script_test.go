package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	stderr = withoutProgress{stderr}
	testscript.Main(m, map[string]func(){"ballast": main})
}

// withoutProgress drops the lines that a slow machine would add.
type withoutProgress struct{ io.Writer }

func (w withoutProgress) Write(line []byte) (int, error) {
	if bytes.HasPrefix(line, []byte("progress: ")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}

// TestScripts runs the command as a user would. Besides the commands of package
// testscript, the scripts have status, json and $MIRROR.
func TestScripts(t *testing.T) {
	mirror := newMirror(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("MIRROR", mirror)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": checkStatus, "json": checkJSON},
	})
}

// checkStatus is "status N COMMAND...": it runs a command, which must exit with N.
func checkStatus(script *testscript.TestScript, negated bool, words []string) {
	if negated || len(words) < 2 {
		script.Fatalf("usage: status N COMMAND...")
	}
	status, err := 0, script.Exec(words[1], words[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != words[0] || strings.Contains(script.ReadFile("stderr"), "goroutine ") {
		script.Fatalf("exit status %d; want %s, and no panic", status, words[0])
	}
}

// checkJSON is "json PATH[=PATTERN]...": standard output must be one JSON object
// with a value at each path, such as certificates.0.kind, whose text matches
// the whole pattern.
func checkJSON(script *testscript.TestScript, negated bool, checks []string) {
	if negated {
		script.Fatalf("usage: json PATH[=PATTERN]...")
	}
	var root map[string]any
	script.Check(json.Unmarshal([]byte(script.ReadFile("stdout")), &root))
	for _, check := range checks {
		path, pattern, hasPattern := strings.Cut(check, "=")
		value, found := lookUp(root, path)
		text, err := json.Marshal(value)
		script.Check(err)
		if got := strings.Trim(string(text), `"`); !found || (hasPattern && !regexp.MustCompile("^(?:"+pattern+")$").MatchString(got)) {
			script.Fatalf("want %s; found %t, with the value %s", check, found, got)
		}
	}
}

func lookUp(value any, path string) (any, bool) {
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			if at, err := strconv.Atoi(key); err == nil && at < len(parent) {
				value, found = parent[at], true
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}
