// Package needy cannot start without the service's setup.
package needy

type Settings struct{ Cents int }

func init() { panic("no database") }
