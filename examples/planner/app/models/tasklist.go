package models

import (
	"errors"
	"strings"
)

type TaskList struct {
	Name string `json:"name"`
}

func (list TaskList) Validate() error {
	if strings.TrimSpace(list.Name) == "" {
		return errors.New("a list needs a name")
	}
	return nil
}
