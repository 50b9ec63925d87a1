package rpc

import (
	"errors"
	"fmt"
)

// A Code tells a caller what it can do about an error.
type Code uint8

// The codes.
const (
	// Refused means that the request is wrong, and repeating it will not help.
	Refused Code = iota + 1
	// NotFound means that the job or attempt is unknown.
	NotFound
	// NotLeader means that another JobTracker must be asked.
	NotLeader
	// Unavailable means that no answer came. The request may have taken effect.
	Unavailable
)

// An Error is an error that keeps its code when it crosses a connection.
type Error struct {
	Code    Code
	Message string
	Leader  string // with NotLeader: the leader's address, if it is known
	Denied  bool   // with Refused: it is the caller who is wrong, and not the request
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Deny returns the error for a caller who has no right to what they ask.
func Deny(format string, args ...any) error {
	return &Error{Code: Refused, Message: fmt.Sprintf(format, args...), Denied: true}
}

// IsDenied reports whether err came from Deny.
func IsDenied(err error) bool {
	coded, ok := errors.AsType[*Error](err)
	return ok && coded.Denied
}

// CodeOf returns the code that err carries, or 0.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return 0
}

// portable returns err in the form that can be sent.
func portable(err error) *Error {
	if err == nil {
		return nil
	}
	sent := Error{Code: Refused}
	if coded, ok := errors.AsType[*Error](err); ok {
		sent = *coded
	}
	sent.Message = err.Error()
	return &sent
}
