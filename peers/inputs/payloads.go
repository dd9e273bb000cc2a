package inputs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// k9s is a Kubernetes client whose tests hold objects that were saved from real clusters.
const k9s = "github.com/derailed/k9s@v0.50.16"

func pods(string) ([][]byte, error) {
	return savedByK9s("render/testdata/po.json", "render/testdata/po_init.json", "render/testdata/po_sidecar.json",
		"xray/testdata/cilium.json", "xray/testdata/init.json")
}

func deployments(string) ([][]byte, error) {
	return savedByK9s("render/testdata/dp.json", "xray/testdata/dp.json")
}

// savedByK9s fetches that module, and returns some of its files compacted, as an API server sends them.
func savedByK9s(names ...string) (payloads [][]byte, err error) {
	download := exec.Command("go", "mod", "download", "-json", k9s)
	download.Dir = os.TempDir() // Inside a module, the command would add to its go.sum.
	answer, err := download.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w: %s", download, err, answer)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(answer, &module); err != nil {
		return nil, err
	}
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(module.Dir, "internal", name))
		if err != nil {
			return nil, err
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, text); err != nil {
			return nil, err
		}
		payloads = append(payloads, compact.Bytes())
	}
	return payloads, nil
}

func readCorpus(folder, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(folder, "corpus", name))
}

func readLines(folder, name string) ([][]byte, error) {
	text, err := readCorpus(folder, name)
	return bytes.Split(bytes.TrimSpace(text), []byte("\n")), err
}

func wholeFile(name string) func(string) ([][]byte, error) {
	return func(folder string) ([][]byte, error) {
		text, err := readCorpus(folder, name)
		return [][]byte{text}, err
	}
}

// elementsOf takes each element of a file's array as a message.
func elementsOf(name string) func(string) ([][]byte, error) {
	return func(folder string) (payloads [][]byte, err error) {
		text, err := readCorpus(folder, name)
		if err != nil {
			return nil, err
		}
		var elements []json.RawMessage
		err = json.Unmarshal(text, &elements)
		for _, element := range elements {
			payloads = append(payloads, element)
		}
		return payloads, err
	}
}

// webhooks takes those whose event's name has the prefix.
func webhooks(prefix string) func(string) ([][]byte, error) {
	return func(folder string) (payloads [][]byte, err error) {
		all, err := readLines(folder, "github_webhooks.ndjson")
		if err != nil {
			return nil, err
		}
		names, err := readLines(folder, "github_webhooks.index.txt")
		for i, name := range names {
			if strings.HasPrefix(string(name), prefix) {
				payloads = append(payloads, all[i])
			}
		}
		return payloads, err
	}
}

// productPages returns the products fifty at a time, as a list endpoint would.
func productPages(folder string) ([][]byte, error) {
	rows, err := readLines(folder, "amazon_cellphones.ndjson")
	if err != nil {
		return nil, err
	}
	products := make([]Product, len(rows)-1) // The first row is a header.
	for i := range products {
		p := &products[i]
		columns := []any{&p.ASIN, &p.Brand, &p.Title, &p.URL, &p.Image, &p.Rating, &p.ReviewURL, &p.TotalReviews, &p.Prices}
		if err := json.Unmarshal(rows[i+1], &columns); err != nil {
			return nil, err
		}
	}
	return marshalEach(slices.Collect(slices.Chunk(products, 50)))
}

func marshalEach[T any](values []T) (payloads [][]byte, err error) {
	for _, v := range values {
		payload, err := json.Marshal(v)
		if err != nil {
			return nil, err
		}
		payloads = append(payloads, payload)
	}
	return payloads, nil
}
