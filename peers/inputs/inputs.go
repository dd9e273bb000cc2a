// Package inputs has the realistic messages that yard is measured and tested on: other
// projects' types, unchanged, with payloads that real systems sent.
package inputs

import (
	"encoding/json"
	"fmt"

	"github.com/dghubble/go-twitter/twitter" //nolint:staticcheck // Only its types are used, and services still have them.
	"github.com/google/go-github/v93/github"
	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
)

// An Input is one Go type with a source of its messages.
type Input struct {
	Name string
	// HasJSONMethods is whether the type holds one with its own MarshalJSON or UnmarshalJSON,
	// time.Time apart. Other CBOR and MessagePack libraries ignore those, and so do other work.
	HasJSONMethods bool
	// Payloads returns the messages as JSON. folder holds the public test files.
	Payloads func(folder string) ([][]byte, error)
	// New returns a pointer to a new, zero value of the type.
	New func() any
	// Copy returns what such a pointer points at, as a caller who passes a value would.
	Copy func(pointer any) any
}

// All is every input.
var All = []Input{
	withJSONMethods(of[core.Pod]("Pod", pods)),
	withJSONMethods(of[apps.Deployment]("Deployment", deployments)),
	withJSONMethods(of[github.Repository]("Repository", elementsOf("github_repos.json"))),
	withJSONMethods(of[github.PullRequestEvent]("PullRequestEvent", webhooks("pull_request/"))),
	of[twitter.Search]("Twitter", wholeFile("twitter.json")),
	of[Catalog]("Catalog", wholeFile("citm_catalog.json")),
	of[LogLine]("Log line", logLines),
	of[map[string]any]("map[string]any", elementsOf("github_events.json")),
	of[TwoFields]("Two fields", webhooks("")),
	of[[]Product]("Slice", productPages),
	withJSONMethods(of[Payment]("Payment", payments)),
	of[Outline]("GeoJSON", wholeFile("canada.json")),
}

func of[T any](name string, payloads func(string) ([][]byte, error)) Input {
	return Input{
		Name:     name,
		Payloads: payloads,
		New:      func() any { return new(T) },
		Copy:     func(pointer any) any { return *pointer.(*T) },
	}
}

func withJSONMethods(in Input) Input {
	in.HasJSONMethods = true
	return in
}

// Load returns the payloads, and for each a pointer to what encoding/json makes of it.
func (in Input) Load(folder string) (payloads [][]byte, values []any, err error) {
	payloads, err = in.Payloads(folder)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	for i, payload := range payloads {
		v := in.New()
		if err := json.Unmarshal(payload, v); err != nil {
			return nil, nil, fmt.Errorf("%s, message %d: %w", in.Name, i, err)
		}
		values = append(values, v)
	}
	return payloads, values, nil
}
