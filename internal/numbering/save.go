package numbering

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// save writes the edited files, once it has seen that they compile and can be written.
func (s *source) save(ctx context.Context) (unaligned []string, err error) {
	config := s.config(ctx, typeChecked)
	config.Tests, config.Overlay = true, map[string][]byte{}
	var edited []*file
	for _, f := range s.files {
		if len(f.insertions) > 0 {
			edited, config.Overlay[f.name] = append(edited, f), f.edited()
		}
	}
	if len(edited) == 0 {
		return nil, nil
	}
	if err := s.stillCompiles(config); err != nil {
		return nil, err
	}
	slices.SortFunc(edited, func(x, y *file) int { return strings.Compare(x.name, y.name) })
	for _, f := range edited {
		if err := f.writable(); err != nil {
			return nil, fmt.Errorf("%w; no file was changed", err)
		}
	}
	for _, f := range edited {
		text := config.Overlay[f.name]
		if err := replaceFile(f.name, text); err != nil {
			return nil, err
		}
		if formatted(f.text) && !formatted(text) {
			unaligned = append(unaligned, nearby(f.name))
		}
	}
	return unaligned, nil
}

// stillCompiles guards against a tag's being part of its struct's type: a literal of an
// unnamed struct, written out elsewhere, no longer fits.
func (s *source) stillCompiles(config *packages.Config) error {
	var paths []string
	for _, p := range s.packages {
		paths = append(paths, p.PkgPath)
	}
	after, err := packages.Load(config, paths...)
	if err != nil || firstError(after) == nil {
		return err
	}
	config.Overlay = nil
	if before, err := packages.Load(config, paths...); err != nil || firstError(before) != nil {
		return err // the tests did not compile in the first place
	}
	return fmt.Errorf("with the tags, the code would not compile: %w\nGive that struct a name, and use it in both places. No file was changed", firstError(after))
}

func (f *file) writable() error {
	now, err := os.ReadFile(f.name)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, f.text) {
		return fmt.Errorf("%s changed while yard read it: try again", nearby(f.name))
	}
	if info, err := os.Stat(f.name); err != nil || info.Mode()&0o200 == 0 {
		return errors.Join(err, fmt.Errorf("%s is read-only", nearby(f.name)))
	}
	return nil
}

// replaceFile leaves the old text or the new, whatever fails.
func replaceFile(name string, text []byte) error {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(name), ".yard-")
	if err != nil {
		return err
	}
	_, err = fresh.Write(text)
	if err = errors.Join(err, fresh.Chmod(info.Mode()), fresh.Sync(), fresh.Close()); err == nil {
		err = os.Rename(fresh.Name(), name)
	}
	if err != nil {
		_ = os.Remove(fresh.Name()) // the first error says more
	}
	return err
}
