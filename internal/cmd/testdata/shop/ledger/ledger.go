// Package ledger is reached only through a replace line.
package ledger

type Audit struct {
	By       string `json:"by"`
	Revision uint16 `json:"revision,omitempty"`
}
