package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"howdah/conf"
)

const severalHosts = "For several hosts, all of:"

var (
	oneHostFlags      = []string{"jobtrackers", "tasktrackers", "base-port"}
	severalHostsFlags = []string{"jobtracker-hosts", "tasktracker-hosts", "staging", "host-dir"}
)

func drawSeveralHosts(cmd *cli.Context, dir string) (plan blueprint, err error) {
	if i := slices.IndexFunc(oneHostFlags, cmd.IsSet); i >= 0 {
		return plan, misuse(cmd, "--%s is for a cluster on this host alone; on several, the lists of hosts give the daemons and their ports", oneHostFlags[i])
	}
	if plan.jobTrackers, err = hostAddresses(cmd, "jobtracker-hosts", strconv.Itoa(firstDefaultPort)); err != nil {
		return plan, err
	}
	if plan.taskTrackers, err = hostAddresses(cmd, "tasktracker-hosts", conf.DefaultTaskTrackerPort); err != nil {
		return plan, err
	}
	hosts, err := distinctHosts(slices.Concat(plan.jobTrackers, plan.taskTrackers))
	if err != nil {
		return plan, err
	}
	staging, hostDir := cmd.String("staging"), cmd.String("host-dir")
	switch {
	case len(plan.jobTrackers) > maxJobTrackers:
		return plan, fmt.Errorf("--jobtracker-hosts has %d hosts; want 1 to %d", len(plan.jobTrackers), maxJobTrackers)
	case !filepath.IsAbs(staging) && !strings.Contains(staging, "://"):
		return plan, errors.New("where can all hosts find a submitted job? Give --staging an absolute path on a file system that they share, or an hdfs:// or s3a:// URI")
	case !filepath.IsAbs(hostDir):
		return plan, errors.New("where should each host keep its keys, state, scratch space and logs? Give --host-dir an absolute path on the hosts' own disks, such as /var/lib/howdah")
	case nested(hostDir, dir):
		return plan, fmt.Errorf("--host-dir overlaps %s, which holds the authority's key; keep the two apart", dir)
	case nested(hostDir, staging):
		return plan, errors.New("--host-dir overlaps --staging; the first must be on each host's own disk, and the second shared")
	}
	plan.settings = []setting{
		{conf.StagingDir.Name, staging, "Every host, and every user's, must see this."},
		{conf.HostDir.Name, filepath.Clean(hostDir), "The daemons' own directory on each host. Run push-conf.sh to send changes there."},
	}
	plan.place = fmt.Sprintf("%d hosts", len(hosts))
	plan.nextSteps = []string{scriptPath("push-conf.sh"), scriptPath("start-mapred.sh"), shellWord(os.Args[0]) + " admin check"}
	return plan, nil
}

// hostAddresses reads a flag's list of hosts.
func hostAddresses(cmd *cli.Context, flag, defaultPort string) ([]string, error) {
	var addresses []string
	for host := range strings.FieldsSeq(strings.ReplaceAll(cmd.String(flag), ",", " ")) {
		address, err := conf.ParseAddress(host, defaultPort)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return nil, misuse(cmd, "a cluster on several hosts needs --%s", flag)
	}
	return addresses, nil
}

// distinctHosts refuses addresses at which the daemons could not all reach each other.
func distinctHosts(addresses []string) (map[string]bool, error) {
	hosts, seen, loopback := map[string]bool{}, map[string]bool{}, 0
	for _, address := range addresses {
		if seen[address] {
			return nil, fmt.Errorf("%s is listed twice; give each daemon of a host its own port, as HOST:PORT", address)
		}
		host := conf.Daemon{Address: address}.Host()
		seen[address], hosts[host] = true, true
		if host == "localhost" || net.ParseIP(host).IsLoopback() {
			loopback++
		}
	}
	if loopback > 0 && loopback < len(addresses) {
		return nil, errors.New("the other hosts cannot reach a daemon on loopback; list this host by the name that they know")
	}
	return hosts, nil
}

// nested reports whether either path is, or lies within, the other.
func nested(a, b string) bool {
	down, err := filepath.Rel(a, b)
	up, _ := filepath.Rel(b, a) // fails only if the first does
	return err == nil && (filepath.IsLocal(down) || filepath.IsLocal(up))
}
