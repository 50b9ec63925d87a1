// Package examples holds the jobs of `howdah jar examples`. They use nothing but
// the public job API.
package examples

import "howdah/client/mapred"

// Program runs the example that its first argument names.
var Program = mapred.Program{
	Jobs:  []mapred.Definition{wordCount, sortLines, sumBy, sleep},
	Drive: drive,
}

func drive(d *mapred.Driver) error {
	if len(d.Args) > 0 {
		switch name, args := d.Args[0], d.Args[1:]; name {
		case wordCount.Name, sumBy.Name:
			return runOnFiles(d, name, args, nil)
		case sortLines.Name:
			return runOnFiles(d, name, args, joinKeyAndValue)
		case sleep.Name:
			return runSleep(d, args)
		}
	}
	return d.Usage("wordcount|sort|sumby INPUT... OUTPUT, or " + sleepUsage)
}

func runOnFiles(d *mapred.Driver, job string, args []string, conf map[string]string) error {
	run, err := mapred.ParseFiles(args)
	if err != nil {
		return err
	}
	run.Conf = conf
	_, err = d.Run(job, run)
	return err
}
