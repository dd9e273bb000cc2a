// Package e2e has only tests. They meet yard as a user does: they install it, import
// it from another module, and follow its manual. docs/testing.md says how to write a
// page that they accept.
package e2e
