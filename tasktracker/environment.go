package tasktracker

import (
	"os"
	"slices"
	"strings"

	"howdah/conf"
)

var (
	harmlessVariables = []string{"PATH", "HOME", "USER", "LANG", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR", "GORACE", "GOCOVERDIR"}
	proxyVariables    = []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
	// roleVariables lead to the role of a container, or of a web identity.
	roleVariables = []string{
		"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI",
		"AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
		"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME", "AWS_REGION",
	}
)

// childEnvironment passes on only variables that hold no secret, and the way to
// the machine's role if the operator has allowed that.
func (t *Tracker) childEnvironment(j *job) []string {
	passed := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		switch name, value, _ := strings.Cut(variable, "="); {
		case slices.Contains(proxyVariables, strings.ToUpper(name)):
			return strings.Contains(value, "@") // it has a password
		case slices.Contains(roleVariables, name):
			return !conf.S3RoleAllowed.Get(t.conf)
		default:
			return !slices.Contains(harmlessVariables, name) && !strings.HasPrefix(name, "LC_")
		}
	})
	passed = append(passed, j.account.Environment()...) // the last of a name counts
	// So a task's own `hadoop fs` is the submitter's too.
	return append(passed, "HADOOP_USER_NAME="+j.storage.files.HDFSUser())
}
