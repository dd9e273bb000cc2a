package rollout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

func TestAWatchedFileFollowsAConfigMapsSwap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, folder, version := newStage(t, mediatype.CBOR, Policy{}), t.TempDir(), 0
		in := func(name string) string { return filepath.Join(folder, name) }
		// This is how the kubelet publishes a new version.
		publish := func(content string) {
			version++
			name := fmt.Sprint("..", version)
			if err := errors.Join(os.Mkdir(in(name), 0o755), os.WriteFile(in(name+"/policy.json"), []byte(content), 0o644),
				os.Symlink(name, in("..data_tmp")), os.Rename(in("..data_tmp"), in("..data"))); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Symlink("..data/policy.json", in("policy.json")); err != nil {
			t.Skip("no symbolic links here:", err)
		}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go s.Watch(ctx, in("policy.json"), 0)

		const policy = `{"stable":"old","candidate":"new","canary_percent":%d}`
		for _, c := range []struct {
			content string
			percent float64
			refused uint64
		}{{"", 0, 1}, {fmt.Sprintf(policy, 10), 10, 1}, {"\ufeff" + fmt.Sprintf(policy, 20) + "\r\n", 20, 1}, {"{", 20, 2}, {fmt.Sprintf(policy, 900), 20, 3}, {fmt.Sprintf(policy, 30), 30, 3}} {
			if c.content != "" {
				publish(c.content)
			}
			time.Sleep(10500 * time.Millisecond) // on the bubble's own clock
			synctest.Wait()
			if got := s.Status(); got.Encode.CanaryPercent != c.percent || got.RefusedPolicies != c.refused {
				t.Errorf("%q: %+v, with %d refused", c.content, got.Encode, got.RefusedPolicies)
			}
		}
		if !strings.Contains(s.logs.String(), "canary_percent is 900") {
			t.Errorf("logs:\n%s", &s.logs)
		}
	})
}
