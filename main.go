// Howdah is a MapReduce cluster in one binary: the JobTracker, the TaskTracker
// and the commands that operate them and submit jobs. Run `howdah help`.
package main

import "howdah/client/cli"

func main() { cli.Main() }
