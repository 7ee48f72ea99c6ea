package models

import "time"

type Event struct {
	Date  string `json:"date"`
	Title string `json:"title"`
}

func (event Event) Validate() error {
	_, err := time.Parse(time.DateOnly, event.Date)
	return err
}
