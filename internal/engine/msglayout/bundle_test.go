package msglayout

import (
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
)

func TestABundleIsLearnedAndFollowsTheTraffic(t *testing.T) {
	needRawAccess(t)
	value, _ := Of(new(structpb.Value))
	var a Allocator
	var bundles Bundles
	decode := func(messages int) {
		a.Start(100)
		a.UseBundle(&bundles)
		for range messages {
			a.Value(Pointer).Point(a.Message(value, 1))
		}
		a.Finish()
	}
	bundleSize := func() uintptr { return bundles.bySize[sizeClass(100)].Load().current.Load().size }

	for range samplesPerBundle {
		decode(20)
	}
	if got := testing.AllocsPerRun(10, func() { decode(20) }); got != 1 {
		t.Errorf("a decode like the samples makes %v allocations", got)
	}
	large := bundleSize()
	for range 2000 {
		decode(2)
	}
	if got := bundleSize(); got != large/10 {
		t.Errorf("after smaller decodes the bundle has %d bytes, and had %d", got, large)
	}
}

func TestEveryBundledSizeHasAClass(t *testing.T) {
	if last := sizeClass(largestBundled - 1); last != len(Bundles{}.bySize)-1 {
		t.Errorf("the last class is %d", last)
	}
}
