package conf

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"
)

func TestACLsAreReadAsTheyWereMeant(t *testing.T) {
	for text, want := range map[string]string{
		"": "{[] []}", " ": "{[] []}", "ann,bob staff,ops": "{[ann bob] [staff ops]}", " staff": "{[] [staff]}",
		"ann, bob": "{[ann bob] []}", "\r\n    ann,\r\n    bob\r\n  ": "{[ann bob] []}", "ann ": "{[ann] []}",
	} {
		if acl, err := ParseACL(text); err != nil || fmt.Sprint(acl) != want {
			t.Errorf("%q is %v, %v; want %s", text, acl, err, want)
		}
	}
	_, err := ParseACL("ann bob cy")
	wantError(t, err, "USER,USER GROUP,GROUP")
}

func TestAnotherUserGetsTheSitesSettingsAndNothingPersonal(t *testing.T) {
	dir := files{"core-site.xml": site(
		prop("mapred.job.tracker", "a:1"), prop(StagingDir.Name, "staging/${user.name}"), prop("fs.s3a.secret.key", "hush"),
		prop(Keytab.Name, "own.keytab"), prop(Administrators.Name, "ann"),
	)}.write(t)
	got, err := mustLoad(t, Sources{Dir: dir}).ForAnotherUser()
	want := map[string]string{JobTrackerAddresses.Name: "a:1", StagingDir.Name: filepath.Join(dir, "staging/${user.name}"), OwnRoot.Name: filepath.Join(dir, "fs")}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
