package conf

// TaskLogArchive is for TaskTrackers.
var TaskLogArchive = declare(boolean, Declaration{
	Name: "howdah.task.log.archive", Default: "true",
	Meaning:    "Whether TaskTrackers copy the logs of attempts that printed or failed to the staging directory, where they outlive a tracker.",
	ForDaemons: true,
})
