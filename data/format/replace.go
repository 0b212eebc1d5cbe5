package format

import (
	"bufio"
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
// link keeps pointing at it. A device or pipe is written
// directly. The writer is buffered.
func Replace(path string, write func(io.Writer) error) error {
	var file staged
	defer file.discard()
	if err := file.fill(path, write); err != nil {
		return cannotWrite(path, err)
	}
	return file.commit()
}

// staged is content that has yet to take its file's place.
type staged struct {
	temporary string // empty if the content was written directly
	target    string
}

// fill writes the content for path. Whatever happens, discard must follow.
func (s *staged) fill(path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	earlier, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case earlier.IsDir():
		return errors.New("it is a folder; name a file")
	case !earlier.Mode().IsRegular():
		return writeDirectly(path, write)
	default:
		mode = earlier.Mode().Perm()
	}
	s.target = path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		s.target = resolved
	}
	folder, _ := filepath.Split(s.target)
	file, err := os.OpenFile(fmt.Sprintf("%s.ballast-%016x.tmp", folder, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	s.temporary = file.Name()
	if earlier != nil {
		_ = file.Chmod(mode) // undoes the umask; some file systems have no permissions
	}
	if err := buffered(file, write); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// discard removes content that has not been committed, if there is any.
func (s *staged) discard() { os.Remove(s.temporary) }

func (s *staged) commit() error {
	if s.temporary == "" {
		return nil
	}
	return cannotWrite(s.target, os.Rename(s.temporary, s.target))
}

func writeDirectly(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := buffered(file, write); err != nil {
		return err
	}
	return file.Close()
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
