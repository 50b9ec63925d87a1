package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

const confDir = "cluster"

// A cluster is a shell whose HOWDAH_CONF_DIR was made by `howdah init`.
type cluster struct {
	*shell
	basePort int
	daemons  []string
}

// Each cluster gets a block of ports below the ephemeral ones. The random start
// keeps two runs of these tests apart.
const portBlocks, portsInBlock, firstPort = 2000, 10, 10_000

var (
	firstBlock = rand.IntN(portBlocks)
	blocksUsed atomic.Int32
)

// newCluster configures a cluster, and sees that none of it outlives the test.
func newCluster(t *testing.T, jobTrackers, taskTrackers int) *cluster {
	s := newShell(t)
	c := &cluster{shell: s.with("HOWDAH_CONF_DIR=" + s.path(confDir))}
	s.eventually("init finds free ports", func() bool {
		c.basePort = firstPort + (firstBlock+int(blocksUsed.Add(1)))%portBlocks*portsInBlock
		init := s.howdah("init", confDir, "--jobtrackers", strconv.Itoa(jobTrackers),
			"--tasktrackers", strconv.Itoa(taskTrackers), "--base-port", strconv.Itoa(c.basePort))
		if init.wait() != 0 {
			if !strings.Contains(init.stderr.String(), "already in use") {
				t.Fatal(init)
			}
			return false
		}
		return true
	})
	for line := range strings.Lines(c.howdah("admin", "daemons").succeeds()) {
		c.daemons = append(c.daemons, strings.Fields(line)[0])
	}
	t.Cleanup(func() {
		c.start("stop-mapred.sh").wait()
		c.wantNoProcess()
		if t.Failed() {
			for _, name := range c.list(confDir + "/logs") {
				if strings.HasSuffix(name, ".log") {
					t.Logf("%s:\n%s", name, c.read(confDir+"/logs/"+name))
				}
			}
		}
	})
	return c
}

// configure sets keys, which alternate with their values.
func (c *cluster) configure(settings ...string) {
	text := "<configuration>"
	for i := 0; i < len(settings); i += 2 {
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", settings[i], settings[i+1])
	}
	c.write(confDir+"/core-site.xml", text+"</configuration>")
}

func (c *cluster) startAll() string {
	c.t.Helper()
	return c.start("start-mapred.sh").succeeds()
}

func (c *cluster) stopAll() string {
	c.t.Helper()
	report := c.start("stop-mapred.sh").succeeds()
	c.wantNoProcess()
	return report
}

// processesIn returns the working directories of the processes that work in or
// below dir. It finds them only where there is a /proc.
func (c *cluster) processesIn(dir string) (found []string) {
	links, err := filepath.Glob("/proc/[0-9]*/cwd")
	must(c.t, err)
	for _, link := range links {
		if workDir, err := os.Readlink(link); err == nil && strings.HasPrefix(workDir, c.path(dir)) {
			found = append(found, link+" is "+workDir)
		}
	}
	return found
}

// Daemons and their tasks all work in or below the configuration directory.
func (c *cluster) wantNoProcess() {
	c.t.Helper()
	wantEqual(c.t, "processes left", c.processesIn(confDir))
}

func (c *cluster) leader() string {
	c.t.Helper()
	return strings.TrimSpace(c.howdah("admin", "leader").succeeds())
}

func pidFile(daemon string) string { return confDir + "/run/" + daemon + ".pid" }

func (c *cluster) pid(daemon string) int {
	c.t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(c.read(pidFile(daemon))))
	must(c.t, err)
	return pid
}

// crash kills daemons as kill -9 does, and returns when their ports are closed.
func (c *cluster) crash(daemons ...string) {
	c.t.Helper()
	for _, name := range daemons {
		must(c.t, syscall.Kill(c.pid(name), syscall.SIGKILL))
	}
	for _, name := range daemons {
		c.eventually(name+" is dead", func() bool {
			conn, err := net.Dial("tcp", c.address(name))
			if err == nil {
				conn.Close()
			}
			return err != nil
		})
	}
}

func (c *cluster) address(daemon string) string {
	return fmt.Sprintf("127.0.0.1:%d", c.basePort+slices.Index(c.daemons, daemon))
}

// takePort listens at a daemon's address until the test ends.
func (c *cluster) takePort(daemon string) {
	c.t.Helper()
	listener, err := net.Listen("tcp", c.address(daemon))
	must(c.t, err)
	c.t.Cleanup(func() { listener.Close() })
}
