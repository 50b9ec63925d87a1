package rpc

import "runtime"

// A Platform is what a program is built for, as GOOS/GOARCH.
type Platform string

// OwnPlatform is this process's.
const OwnPlatform = Platform(runtime.GOOS + "/" + runtime.GOARCH)
