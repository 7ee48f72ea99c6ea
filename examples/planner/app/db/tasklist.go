package db

import (
	"database/sql"

	"example.com/planner/app/models"
)

func InsertTaskList(conn *sql.DB, list models.TaskList) error {
	_, err := conn.Exec("INSERT INTO lists (name) VALUES ($1)", list.Name)
	return err
}
