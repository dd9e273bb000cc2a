// Package mem is the one place where the engines use package unsafe.
//
// Its accessors skip bounds checks, so the caller must have proved the bounds.
// Under the nounsafe build tag they are plain slice operations, and running the
// tests that way checks those proofs.
package mem
