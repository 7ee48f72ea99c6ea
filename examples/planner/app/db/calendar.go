package db

import (
	"database/sql"

	"example.com/planner/app/models"
)

func InsertEvent(conn *sql.DB, event models.Event) error {
	_, err := conn.Exec("INSERT INTO events (date, title) VALUES ($1, $2)", event.Date, event.Title)
	return err
}
