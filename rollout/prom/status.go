package prom

import (
	"net/http"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/rollout"
)

// StatusHandler answers GET and HEAD with the switch's Status as JSON. It can change nothing.
func StatusHandler(s *rollout.Switch) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "the status is read-only: change the policy instead", http.StatusMethodNotAllowed)
			return
		}
		body, err := json.MarshalIndent(s.Status(), "", "  ")
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(append(body, '\n')) // If this fails, the client has gone.
	})
}
