// Package mem is the one place where the engines use package unsafe. A Bytes reads and writes whole
// words in a byte slice. A Ref reads and writes a Go value whose type the caller knows. A Map does
// so for the entries of a map.
//
// The accessors skip bounds checks, so the caller must have proved the bounds. Under the nounsafe
// build tag they are plain slice operations and reflection, and running the tests that way checks
// those proofs.
package mem
