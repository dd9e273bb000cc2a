package harness

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// CacheVariable names the environment variable that moves the cache.
const CacheVariable = "YARD_CACHE"

// A cache is a folder with one below it for each of these. Temporary files are there
// too, so that a finished one can be renamed into place.
type cache string

const (
	sources  = "sources"
	programs = "programs"
	running  = "running"
)

// A program takes some 30 MB. The go command's own cache holds what it was made of.
const (
	mostPrograms = 24
	longestIdle  = 14 * 24 * time.Hour
)

func openCache() (cache, error) {
	root := os.Getenv(CacheVariable)
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = user
	}
	// The cache is pruned, so it must be a folder that nothing else uses.
	root, err := filepath.Abs(filepath.Join(root, "yard"))
	if err != nil {
		return "", err
	}
	for _, name := range []string{sources, programs, running} {
		if err := os.MkdirAll(filepath.Join(root, name), 0o700); err != nil {
			return "", err
		}
	}
	// The go command matches overlays against resolved paths.
	root, err = filepath.EvalSymlinks(root)
	if err == nil {
		cache(root).prune()
	}
	return cache(root), err
}

func (c cache) folder(name string) string { return filepath.Join(string(c), name) }

// prune does what it can: a full cache is no reason to fail.
func (c cache) prune() {
	for _, name := range []string{sources, programs, running} {
		entries, _ := os.ReadDir(c.folder(name))
		var files []fs.FileInfo
		for _, entry := range entries {
			if file, err := entry.Info(); err == nil {
				files = append(files, file)
			}
		}
		slices.SortFunc(files, func(x, y fs.FileInfo) int { return y.ModTime().Compare(x.ModTime()) })
		for i, file := range files {
			if time.Since(file.ModTime()) > longestIdle || name != running && i >= mostPrograms {
				_ = os.RemoveAll(filepath.Join(c.folder(name), file.Name()))
			}
		}
	}
}

func touch(name string) error { return os.Chtimes(name, time.Time{}, time.Now()) }

// A files maps paths to contents. In an overlay, nil hides a file.
type files map[string][]byte

func (f files) digest() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		_, _ = fmt.Fprintf(sum, "%q %d %s", name, len(f[name]), f[name])
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// needed is what a measuring program can import, as main.go embeds it.
var needed = []string{"go.mod", "go.sum", "adapter", "arena", "capture", "codec", "compat", "dom", "internal", "lab", "rollout", "transport"}

// unpack returns a folder that holds the module, less its tests.
func (c cache) unpack(module fs.FS, temp string) (string, error) {
	all := files{}
	for _, root := range needed {
		err := fs.WalkDir(module, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && path.Base(name) == "testdata" {
				return fs.SkipDir
			}
			if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
				all[name], err = fs.ReadFile(module, name)
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	folder, staged := filepath.Join(c.folder(sources), all.digest()), filepath.Join(temp, sources)
	if touch(folder) == nil && all.areIn(folder) {
		return folder, nil
	}
	for name, content := range all {
		if err := writeFile(filepath.Join(staged, name), content); err != nil {
			return "", err
		}
	}
	if !all.areIn(folder) {
		_ = os.RemoveAll(folder) // A cleaner of old files may have left a part.
	}
	if err := os.Rename(staged, folder); err != nil && !all.areIn(folder) { // Another run may have been quicker.
		return "", err
	}
	return folder, nil
}

func (f files) areIn(folder string) bool {
	for name := range f {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return false
		}
	}
	return true
}

func writeFile(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644)
}
