package rpc

// A Role says which methods a caller may use. On a network it comes from the
// caller's certificate; on an inherited socket the server knows whom it started.
type Role string

// The roles.
const (
	RoleUser        Role = "user"
	RoleJobTracker  Role = "jobtracker"
	RoleTaskTracker Role = "tasktracker"
	RoleChild       Role = "child" // a process that the server started
	// RoleAdministrator is in no certificate. A method that is declared with it
	// admits the users whom [Server.Administer] does.
	RoleAdministrator Role = "administrator"
	// RoleApplicant is a TaskTracker that shows its warrant, to have its certificate renewed.
	RoleApplicant Role = "applicant"
	// roleIssuer is that of a JobTracker's warrant, which only signs.
	roleIssuer Role = "issuer"
)

// A Peer is a verified caller.
type Peer struct {
	// Name is a daemon's, or a user's Unix account.
	Name string
	Role Role
	// Administrator marks a user who is one by certificate. The JobTracker's
	// settings may name more.
	Administrator bool
	// Issued and Expires are the certificate's, in Unix nanoseconds, or 0 if there
	// is none. A daemon's renewals keep the Issued of its first certificate.
	Issued, Expires int64
	// Via names the JobTracker whose pages make the call for the user, if one does.
	Via string
}
