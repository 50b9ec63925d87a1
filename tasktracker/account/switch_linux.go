package account

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// CanSwitch reports whether this process may act as other accounts.
func CanSwitch() bool { return os.Getuid() == 0 }

// Linux keeps ids by thread, and these are the bare system calls: the library's
// change all threads. Only the effective ids change. That drops root's
// capabilities, and yet the account cannot signal or trace the thread.
func (a Account) impersonate(work func() error) error {
	if os.Geteuid() == int(a.ids.Uid) {
		return work() // within another Do
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	own, err := ownIDs()
	if err != nil {
		return err
	}
	for i, set := range setters {
		if errno := set(a.ids); errno != 0 {
			restore(own, i)
			return fmt.Errorf("cannot switch to the account %s: %w", a.name, errno)
		}
	}
	defer restore(own, len(setters))
	return work()
}

// setters go in this order, since the last gives up the right to the others.
var setters = [...]func(*syscall.Credential) syscall.Errno{
	func(ids *syscall.Credential) syscall.Errno {
		_, _, errno := unix.RawSyscall(unix.SYS_SETGROUPS, uintptr(len(ids.Groups)), uintptr(unsafe.Pointer(unsafe.SliceData(ids.Groups))), 0)
		return errno
	},
	func(ids *syscall.Credential) syscall.Errno { return setEffective(unix.SYS_SETRESGID, ids.Gid) },
	func(ids *syscall.Credential) syscall.Errno { return setEffective(unix.SYS_SETRESUID, ids.Uid) },
}

// restore undoes the first so many setters.
func restore(own *syscall.Credential, done int) {
	for _, set := range slices.Backward(setters[:done]) {
		if errno := set(own); errno != 0 {
			panic(fmt.Sprintf("account: a thread cannot have its ids %v back: %v", *own, errno))
		}
	}
}

func setEffective(call uintptr, id uint32) syscall.Errno {
	const unchanged = ^uintptr(0)
	_, _, errno := unix.RawSyscall(call, unchanged, uintptr(id), unchanged)
	return errno
}

func ownIDs() (*syscall.Credential, error) {
	groups, err := os.Getgroups()
	own := &syscall.Credential{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())}
	for _, group := range groups {
		own.Groups = append(own.Groups, uint32(group))
	}
	return own, err
}
