package conf

// Keys about the web pages and the daemons' logs.
var (
	WebCertificate = declare(word, Declaration{
		Name:       "howdah.web.certificate",
		Meaning:    "The absolute path of a PEM file, on each JobTracker's host, with the certificate chain and the key that it shows to browsers. It is read again every minute. Without one, each JobTracker signs its own, and browsers warn of that.",
		ForDaemons: true,
	})
	LogFormat = declare(oneOf("text", "json"), Declaration{
		Name: "howdah.log.format", Default: "text",
		Meaning:    "How a daemon writes each line of its log: `text` is `key=value` pairs, and `json` is an object.",
		ForDaemons: true,
	})
)
