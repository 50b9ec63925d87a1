package child

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// mostFrames keeps the stack of a deep recursion short.
const mostFrames = 100

// Guard calls a user's code, and turns a panic into an error that shows its stack.
func Guard(call func() error) (err error) {
	defer recoverInto(&err)
	return call()
}

// recoverInto, when deferred, turns a panic into an error that shows its stack.
func recoverInto(err *error) {
	value := recover()
	if value == nil {
		return
	}
	lines := []string{fmt.Sprintf("panic: %v", value)}
	for _, frame := range tellingFrames() {
		lines = append(lines, frame.Function, fmt.Sprintf("\t%s:%d", frame.File, frame.Line))
	}
	*err = errors.New(strings.Join(lines, "\n"))
}

// tellingFrames returns a panic's stack down to where howdah called the job's code,
// or as far as the Guard if none of it is the job's.
func tellingFrames() (frames []runtime.Frame) {
	const own = 3 // Callers, this function and recoverInto
	callers := make([]uintptr, mostFrames)
	all := runtime.CallersFrames(callers[:runtime.Callers(own, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = all.Next(); frame.Function == "howdah/tasktracker/child.Guard" {
			break
		}
		if len(frames) > 0 || !strings.HasPrefix(frame.Function, "runtime.") {
			frames = append(frames, frame)
		}
	}
	for i, frame := range slices.Backward(frames) {
		if !isFramework(frame.File) {
			return frames[:i+1]
		}
	}
	return frames
}

// isFramework goes by the file, as a closure that is inlined takes its caller's name.
func isFramework(file string) bool {
	_, here, _, _ := runtime.Caller(0)
	within, isOurs := strings.CutPrefix(file, strings.TrimSuffix(here, "tasktracker/child/guard.go"))
	return isOurs && !strings.HasSuffix(file, "_test.go") &&
		slices.ContainsFunc([]string{"client/mapred/", "store/", "tasktracker/"}, func(dir string) bool { return strings.HasPrefix(within, dir) })
}
