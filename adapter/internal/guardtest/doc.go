// Package guardtest holds the tests of codec.Guard around third-party libraries. In package codec,
// their imports would reach the go.sum of every program that uses one of yard's codecs.
package guardtest
