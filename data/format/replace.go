package format

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ballast-ml/ballast/data/format/internal/input"
)

// Replace gives the file at path the content that write produces, or leaves it
// as it was: the content goes to a file beside it, which takes its place once
// it is complete and on disk. The file keeps its permissions, and a symbolic
// link keeps pointing at it. A device or pipe, such as /dev/stdout, is written
// directly. The writer is buffered.
func Replace(path string, write func(io.Writer) error) error {
	file, err := stage(path, write)
	if err != nil {
		return err
	}
	defer os.Remove(file.temporary) // does nothing once it is in place
	return file.commit()
}

// staged is complete content that has yet to take its file's place.
type staged struct {
	temporary string // empty if the content was written directly
	target    string
}

func stage(path string, write func(io.Writer) error) (staged, error) {
	switch path {
	case "/dev/stdout", "/dev/fd/1": // perhaps redirected to a file, which must not be replaced
		return staged{}, cannotWrite(path, buffered(os.Stdout, write))
	case "/dev/stderr", "/dev/fd/2":
		return staged{}, cannotWrite(path, buffered(os.Stderr, write))
	}
	earlier, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return staged{}, cannotWrite(path, err)
	case err == nil && earlier.IsDir():
		return staged{}, cannotWrite(path, errors.New("it is a folder; name a file"))
	case err == nil && !earlier.Mode().IsRegular():
		return staged{}, cannotWrite(path, writeDirectly(path, write))
	}
	file := staged{target: followLinks(path)}
	folder, _ := filepath.Split(file.target)
	file.temporary = fmt.Sprintf("%s.ballast-%016x.tmp", folder, rand.Uint64())
	return file, cannotWrite(path, file.fill(earlier, write))
}

// fill writes the temporary file, and removes it on any failure.
func (s staged) fill(earlier fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if earlier != nil {
		mode = earlier.Mode().Perm()
	}
	file, err := os.OpenFile(s.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	complete := false
	defer func() {
		if !complete {
			file.Close()
			os.Remove(s.temporary)
		}
	}()
	if earlier != nil {
		_ = file.Chmod(mode) // undoes the umask; some file systems have no permissions
	}
	if err := buffered(file, write); err != nil {
		return err
	}
	err = cmp.Or(file.Sync(), file.Close())
	complete = err == nil
	return err
}

func (s staged) commit() error {
	if s.temporary == "" {
		return nil
	}
	return cannotWrite(s.target, os.Rename(s.temporary, s.target))
}

// followLinks returns the file that path stands for, which need not exist.
func followLinks(path string) string {
	for range 255 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target // not Join, which resolves ".." without regard to links
		}
		path = target
	}
	return path
}

func writeDirectly(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(buffered(file, write), file.Close())
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, input.WithoutPath(err))
}
