package buffers_test

import (
	"testing"

	"github.com/marshalyard/yard/internal/base/buffers"
)

func TestALargeBufferIsKeptOnlyWhileItIsNeeded(t *testing.T) {
	const large = 1 << 20
	keptFor := func(needed func(message int) int, capacity int) (messages int) {
		var usage buffers.Usage
		for messages < 1000 && usage.Keep(needed(messages), capacity) {
			messages++
		}
		return messages
	}
	small := func(int) int { return 10 }
	mostlySmall := func(message int) int { return 10 + large/2*(message%10/9) }
	if got := keptFor(small, large); got != 16 {
		t.Errorf("small messages kept a large buffer %d times", got)
	}
	if got := keptFor(mostlySmall, large); got != 1000 {
		t.Errorf("a buffer that is often needed was dropped after %d messages", got)
	}
	if got := keptFor(small, 4096); got != 1000 {
		t.Errorf("a small buffer was dropped after %d messages", got)
	}
	if got := keptFor(func(int) int { return buffers.Largest }, buffers.Largest+1); got != 0 {
		t.Errorf("a buffer past the limit was kept %d times", got)
	}
}
