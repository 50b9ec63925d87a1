package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
)

const sandboxNeeds = "this needs Linux with unshare and nsenter (util-linux), ip (iproute2) and veth, and either root or unprivileged user namespaces"

// Sandboxed returns a command line that starts this program again in new mount,
// network and process namespaces. Every process in them ends with it.
func Sandboxed() ([]string, error) {
	// Not every user has the administrator's programs on the path.
	if err := os.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin:/sbin"); err != nil {
		return nil, err
	}
	unshare := []string{"unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		unshare = append(unshare, "--user", "--map-root-user")
	}
	if err := Execute("", slices.Concat(unshare, strings.Fields("nsenter --net=/proc/self/ns/net ip link add name probe type veth"))...); err != nil {
		return nil, fmt.Errorf("%s: %w", sandboxNeeds, err)
	}
	self, err := os.Executable()
	// The shell is process 1, and reaps the children whose parent has gone.
	return slices.Concat(unshare, []string{"sh", "-c", `"$@"; exit`, "sh", self}, os.Args[1:]), err
}

// FurnishSandbox readies the namespaces for hosts. The variable is the one whose
// presence has told the program that it is in them.
func FurnishSandbox(variable string) error {
	if interfaces, _ := net.Interfaces(); os.Getppid() != 1 || len(interfaces) != 1 {
		return fmt.Errorf("%s is set outside the sandbox; unset it", variable)
	}
	// These hide the machine's names of network namespaces, and its control groups.
	for _, dir := range []string{"/run", "/sys/fs/cgroup"} {
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil {
			return err
		}
	}
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0); err != nil {
		return err
	}
	return IP("", "link set lo up")
}

// A Host is a network namespace. The sandbox's own routes between them all.
type Host struct{ Namespace, IP string }

var hostsMade atomic.Int32

// NewHost makes a Host in the sandbox.
func NewHost(name string) (Host, error) {
	n := hostsMade.Add(1)
	h, router := Host{Namespace: name, IP: fmt.Sprintf("10.77.%d.2", n)}, fmt.Sprintf("10.77.%d.1", n)
	err := IP("",
		"netns add "+name,
		fmt.Sprintf("link add name host%d type veth peer name eth0 netns %s", n, name),
		fmt.Sprintf("address add %s/24 dev host%d", router, n),
		fmt.Sprintf("link set host%d up", n))
	if err != nil {
		return h, err
	}
	return h, IP(name, "link set lo up", "address add "+h.IP+"/24 dev eth0", "link set eth0 up", "route add default via "+router)
}

// IP runs commands of ip(8) in a namespace or, with "", in the router's.
func IP(namespace string, commands ...string) error {
	return Execute(strings.Join(commands, "\n")+"\n", Within(namespace, "ip", "-batch", "-")...)
}

// Within returns a command line that runs in a namespace, with no process between.
func Within(namespace string, words ...string) []string {
	if namespace == "" {
		return words
	}
	return slices.Concat([]string{"nsenter", "--net=/run/netns/" + namespace}, words)
}

// Execute runs a command, and has all that it said in its error.
func Execute(stdin string, words ...string) error {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s\n%s", cmd, err, stdin, said)
	}
	return nil
}
