package rollout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Store is a set of small text records, through which a service's replicas share their
// rollbacks and their policy. A record never changes, and the switch decides which records
// are current. So a store needs no transactions, no order and no notifications.
//
// A switch calls its store from one goroutine in the background, and no encode or decode waits for it.
// Each method must return soon after its context ends. Each rollout needs a set of its own.
type Store interface {
	// Records returns every record, in any order.
	Records(ctx context.Context) ([]string, error)
	// Add puts a record in the set. It is no error if the record is there already.
	Add(ctx context.Context, record string) error
	// Remove takes a record out of the set. It is no error if the record is not there.
	Remove(ctx context.Context, record string) error
}

// A FileStore is a Store in a folder, with a file for each record. It lets a rollback survive a
// restart, and processes that see the same folder can share it. It is safe for concurrent use.
type FileStore struct{ folder string }

// NewFileStore returns the store in a folder. The folder is created when the first record is added.
func NewFileStore(folder string) *FileStore { return &FileStore{folder} }

const recordEnding = ".record"

// Records implements Store. It passes over files whose names do not end in ".record".
func (f *FileStore) Records(ctx context.Context) ([]string, error) {
	for ctx.Err() == nil {
		records, err := f.read()
		// A file that has gone was replaced by one that the listing may have missed.
		if !errors.Is(err, errReplaced) {
			return records, err
		}
	}
	return nil, ctx.Err()
}

var errReplaced = errors.New("a record was removed while the folder was read")

func (f *FileStore) read() ([]string, error) {
	entries, err := os.ReadDir(f.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var records []string
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), recordEnding) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(f.folder, entry.Name()))
		if errors.Is(err, fs.ErrNotExist) && entry.Type().IsRegular() {
			return nil, errReplaced
		}
		if err != nil {
			return nil, err
		}
		records = append(records, string(data))
	}
	return records, nil
}

// Add implements Store. The file gets its name only once it is whole and on the disk.
func (f *FileStore) Add(_ context.Context, record string) error {
	if err := os.MkdirAll(f.folder, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(f.folder, "draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // Once it is renamed, there is nothing to remove.

	_, err = draft.WriteString(record)
	err = errors.Join(err, draft.Chmod(0o644), draft.Sync(), draft.Close())
	if err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), f.fileOf(record)); err != nil {
		return err
	}
	folder, err := os.Open(f.folder)
	if err != nil {
		return err
	}
	_ = folder.Sync() // This makes the name survive a power cut. Windows cannot sync a folder.
	return folder.Close()
}

// Remove implements Store.
func (f *FileStore) Remove(_ context.Context, record string) error {
	err := os.Remove(f.fileOf(record))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// fileOf names a record's file after its content, so that two writers never disagree about a file.
func (f *FileStore) fileOf(record string) string {
	digest := sha256.Sum256([]byte(record))
	return filepath.Join(f.folder, fmt.Sprintf("%x%s", digest[:16], recordEnding))
}
