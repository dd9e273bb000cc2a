// Package compat has only tests. They compare compat/cbor and compat/msgpack with the libraries that they replace,
// and read what the libraries of other languages write.
package compat
