// Package protojson tests compat/protojson against the package that it replaces, on generated and dynamic messages.
package protojson
