package conf

// Keys that say whose jobs a TaskTracker takes.
var (
	RootAllowed = declare(boolean, Declaration{
		Name: "howdah.tasktracker.root.allowed", Default: "false",
		Meaning:    "Whether a TaskTracker that runs as root takes root's own jobs, whose tasks can then do anything on its host.",
		ForDaemons: true,
	})
	TrackerUsers = declare(commaList, Declaration{
		Name:       "howdah.tasktracker.users",
		Meaning:    "The other users whose jobs a TaskTracker takes, with commas between, or `*`. Unless it is set, a tracker that runs as root takes everyone's, and any other only its own account's. A tracker that is not root runs them all under that one account.",
		ForDaemons: true,
	})
	StagingGroup = declare(word, Declaration{
		Name:    "howdah.staging.group",
		Meaning: "A group that may read and change what clients stage, for TaskTrackers that run other users' jobs under their own account. It must have that account and those users.",
	})
)
