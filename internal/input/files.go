package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

var (
	jsonEndings       = []string{".json", ".jsonl", ".ndjson", ".geojson"}
	compressedEndings = []string{".gz", ".gzip", ".zst", ".zstd"}
)

// expand replaces each folder with the JSON files below it, in the order of their names.
func expand(names []string, kind fileKind) (files, ignored []string, err error) {
	for _, name := range names {
		if name == "-" {
			if slices.Contains(files, name) {
				return nil, nil, errors.New("standard input is named twice")
			}
			files = append(files, name)
			continue
		}
		info, err := os.Stat(name)
		if err != nil {
			return nil, nil, fileError(name, err)
		}
		if !info.IsDir() {
			files = append(files, name)
			continue
		}
		found, others, err := search(name, kind)
		if err != nil {
			return nil, nil, err
		}
		files, ignored = append(files, found...), append(ignored, others...)
	}
	return files, ignored, nil
}

func search(folder string, kind fileKind) (files, ignored []string, err error) {
	// A file system rooted at the folder also works when the folder is a link.
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Join(folder, path)
		hidden := path != "." && strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case err != nil:
			return fileError(name, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case kind.has(name):
			files = append(files, name)
		default:
			ignored = append(ignored, name)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: no %s files in this folder: it is searched for %s, compressed or not; name any other file itself",
			display.Printable(folder), kind.name, strings.Join(kind.endings, ", "))
	}
	return files, ignored, err
}

// A fileKind is a format, with the endings of the files that are taken to have it.
type fileKind struct {
	name    string
	endings []string
}

var jsonFiles = fileKind{"JSON", jsonEndings}

func (k fileKind) has(name string) bool {
	name = strings.ToLower(name)
	if ending := filepath.Ext(name); slices.Contains(compressedEndings, ending) {
		name = strings.TrimSuffix(name, ending)
	}
	return slices.Contains(k.endings, filepath.Ext(name))
}

// fileError words an error of the operating system without the name of its call.
func fileError(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", display.Printable(name), err)
}
