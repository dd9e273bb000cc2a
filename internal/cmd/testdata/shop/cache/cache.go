// Package cache has a type whose bytes depend on the library that writes them.
package cache

type Session struct {
	UserID int    `json:"user_id"`
	Region string `json:"r" cbor:"1,keyasint"`
	Token  string `json:"token" cbor:"-"`
}
