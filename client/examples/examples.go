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
		case wordCount.Name:
			return runOnFiles(d, wordCount, args, nil)
		case sortLines.Name:
			return runOnFiles(d, sortLines, args, joinKeyAndValue)
		case sumBy.Name:
			return runOnFiles(d, sumBy, args, nil)
		case sleep.Name:
			return runSleep(d, args)
		}
	}
	return d.Usage("wordcount|sort|sumby INPUT... OUTPUT, or " + sleepUsage)
}

func runOnFiles(d *mapred.Driver, job mapred.Definition, args []string, conf map[string]string) error {
	if len(args) < 2 {
		return d.Usage(d.Args[0] + " INPUT... OUTPUT")
	}
	last := len(args) - 1
	_, err := d.Run(job, mapred.Run{Input: mapred.TextFiles(args[:last]...), Output: args[last], Conf: conf})
	return err
}
