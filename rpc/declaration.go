package rpc

import (
	"slices"
	"time"
)

// An Effect says whether a method changes anything. Users' changes are audited.
type Effect bool

// The effects.
const (
	Reads   Effect = false
	Changes Effect = true
)

// A Declaration says who may call a method, and to what effect.
type Declaration struct {
	Name   string
	Role   Role
	Effect Effect
}

var declarations []Declaration

// Declarations lists every method of this package.
func Declarations() []Declaration { return slices.Clone(declarations) }

func declare[Request, Reply any](name string, role Role, effect Effect, timeout time.Duration) Method[Request, Reply] {
	d := Declaration{Name: name, Role: role, Effect: effect}
	declarations = append(declarations, d)
	return Method[Request, Reply]{d, timeout}
}
