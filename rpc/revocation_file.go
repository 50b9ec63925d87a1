package rpc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// RevocationsSuffix follows a daemon's name in that of the file for Keep and Recall.
const RevocationsSuffix = ".revoked.json"

// Keep is Learn with a copy in a file. A daemon that restarts hears of revocations
// only from a leader, whom the revoked must neither help to choose nor pose as.
func (c *Credentials) Keep(more Revocations, path string) error {
	if !c.Learn(more) {
		return nil
	}
	known, _ := c.Revocations()
	text, _ := json.Marshal(known) // which cannot fail for strings and numbers
	if err := replace(path, text); err != nil {
		return fmt.Errorf("cannot keep a copy of the revocations: %w", err)
	}
	return nil
}

// Recall learns what Keep has left in a file, if anything.
func (c *Credentials) Recall(path string) error {
	var revoked Revocations
	saved, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(saved, &revoked)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w; remove it, and it will be written again", path, err)
	}
	c.Learn(revoked)
	return nil
}
