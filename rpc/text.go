package rpc

import "strings"

// Truncate cuts text to at most size bytes, and leaves no half of a character.
func Truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.Clone(strings.ToValidUTF8(text[:size], ""))
}

// ClipDiagnostic makes text valid UTF-8 of at most MaxDiagnosticSize bytes.
func ClipDiagnostic(text string) string { return clip(text, MaxDiagnosticSize) }

// ClipStatus makes text valid UTF-8 of at most MaxStatusSize bytes.
func ClipStatus(text string) string { return clip(text, MaxStatusSize) }

// clip is for text that people will read, who should see that a byte was bad.
func clip(text string, size int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), size)], "?"))
}
