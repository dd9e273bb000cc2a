package engine

import "strings"

// A KeyCache has recent keys of a map[any]any, each already in an interface. Messages repeat their keys,
// and one that is found here needs no copy and no header. Each key has memory of its own, so it holds nothing else.
type KeyCache struct {
	slots  [512]any
	misses uint8
}

// Keys returns the slab's cache, which it makes on first use, since few decoders need one.
func (s *Slab) Keys() *KeyCache {
	if s.keys == nil {
		s.keys = new(KeyCache)
	}
	return s.keys
}

// LongestCachedKey is the length of the longest key that a KeyCache takes.
const LongestCachedKey = 32

// slot returns the place for a key, which must not be empty.
func (c *KeyCache) slot(key []byte) *any {
	n := len(key)
	sample := uint32(n) | uint32(key[0])<<8 | uint32(key[n/2])<<16 | uint32(key[max(n-5, 0)]^key[n-1]<<1)<<24
	const odd = 0x9E3779B1
	return &c.slots[sample*odd>>23]
}

// Find returns the key as a string in an interface, or nil. The key must not be empty.
func (c *KeyCache) Find(key []byte) any {
	cached := *c.slot(key)
	if text, _ := cached.(string); text == string(key) {
		return cached
	}
	return nil
}

// Offer tells the cache of a key that Find has missed. It keeps only one in sixteen, so that keys which never repeat cost little.
func (c *KeyCache) Offer(key []byte, text string) {
	c.misses++
	if c.misses%16 == 0 {
		*c.slot(key) = strings.Clone(text)
	}
}
