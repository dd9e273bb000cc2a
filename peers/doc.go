// Package peers tests yard's codecs against other implementations. It is a module of
// its own, so that they stay out of the module graph of yard's users.
package peers
