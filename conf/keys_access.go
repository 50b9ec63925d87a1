package conf

// Keys that say who may do what. A JobTracker follows changes to them.
var (
	ACLsEnabled = declare(boolean, Declaration{
		Name: "mapreduce.cluster.acls.enabled", OldName: "mapred.acls.enabled", Default: "true",
		Meaning:    "With false, every user may submit to any queue, and view or change any job. Only administrators may change the cluster either way.",
		ForDaemons: true,
	})
	Administrators = declare(ParseACL, Declaration{
		Name:       "mapreduce.cluster.administrators",
		Meaning:    "Who may do everything, beside those whose certificates say so: `USER,USER GROUP,GROUP`, or `*` for all.",
		ForDaemons: true,
	})
	StaticGroups = declare(groupsByUser, Declaration{
		Name:       "hadoop.user.group.static.mapping.overrides",
		Meaning:    "Users' groups, as `USER=GROUP,GROUP;USER=GROUP`. Anyone else's are those that `id` gives on the JobTracker's host.",
		ForDaemons: true,
	})
)

// Keys with which a job lets others in.
var (
	JobViewers = declare(ParseACL, Declaration{
		Name:    "mapreduce.job.acl-view-job",
		Meaning: "Who else may see the job's name, settings, counters, attempts and logs: `USER,USER GROUP,GROUP`, or `*` for all.",
	})
	JobModifiers = declare(ParseACL, Declaration{
		Name:    "mapreduce.job.acl-modify-job",
		Meaning: "Who else may also kill the job or its attempts, and change its priority.",
	})
)
