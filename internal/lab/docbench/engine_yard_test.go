package docbench

import (
	"path/filepath"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/testkit"
)

// BenchmarkYard is for profiling. Compare speeds with `make bench`, which interleaves the peers.
func BenchmarkYard(b *testing.B) {
	for _, name := range testkit.CorpusFiles(b) {
		for _, task := range Tasks {
			b.Run(filepath.Base(name)+"/"+string(task), func(b *testing.B) {
				var messages []*message
				size := 0
				for _, data := range testkit.Documents(b, name) {
					m, err := newMessage(arena.New(), data)
					if err != nil {
						b.Fatal(err)
					}
					messages, size = append(messages, m), size+len(data)
				}
				e, _ := newYard()
				b.SetBytes(int64(size))
				for run := runner(task, e, messages); b.Loop(); {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
