package writetags

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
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
		text := f.edited()
		if err := f.overwrite(text); err != nil {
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
	before, err := packages.Load(config, paths...)
	if err != nil {
		return err
	}
	for i, p := range before {
		if firstError(before[i:i+1]) != nil { // It did not compile in the first place.
			after = slices.DeleteFunc(after, func(q *packages.Package) bool { return q.ID == p.ID })
		}
	}
	if firstError(after) == nil {
		return nil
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
	probe, err := os.OpenFile(f.name, os.O_WRONLY, 0) // The file may be another user's.
	if err != nil {
		return err
	}
	return probe.Close()
}

// overwrite writes in place, which keeps the file's owner and links. The text only grows, so its
// end goes first: a full disk then fails before any old byte is touched.
func (f *file) overwrite(text []byte) error {
	out, err := os.OpenFile(f.name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	old := len(f.text)
	if _, err = out.WriteAt(text[old:], int64(old)); err == nil {
		_, err = out.WriteAt(text[:old], 0)
	}
	if err != nil {
		_, unrestored := out.WriteAt(f.text, 0)
		err = errors.Join(err, unrestored, out.Truncate(int64(old)))
	}
	return errors.Join(err, out.Close())
}
