//go:build !linux

package streaming

import "os"

// Elsewhere a pipe stays small. So it takes no naps, and little can wait in it unseen.

func resize(_, _ int) (capacity int) { return 0 }

func queuedBytes(*os.File) int { return 0 }

func takeTurns() {}
