package mapred

import (
	"cmp"
	"context"
	"errors"
)

// Chain runs the named jobs in turn, each on the output of the one before. The first
// reads run's Input, and the last writes its Output; all get the rest of run, and the
// params. A faulty job or an Output that is taken is refused before the first starts.
// The data between the jobs is removed. For their counters, call [Driver.Run].
func (d *Driver) Chain(ctx context.Context, names []string, run Run, params ...Setting) error {
	if len(names) == 0 {
		return errors.New("a Chain needs the name of at least one job")
	}
	output := run.Output
	err := d.CheckOutput(output)
	for _, name := range names {
		job, fault := d.program.find(name)
		if fault == nil {
			_, fault = job.outline()
		}
		err = cmp.Or(err, fault)
	}
	var previous string
	for i := 0; i < len(names) && err == nil; i++ {
		if run.Output = output; i < len(names)-1 {
			run.Output = d.Temp()
		}
		_, err = d.Run(ctx, names[i], run, params...)
		d.Discard(previous)
		previous, run.Input = run.Output, Files(run.Output)
	}
	return err
}
