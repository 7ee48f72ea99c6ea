package api

import (
	"database/sql"
	"encoding/json"
	"net/http"

	"example.com/planner/app/db"
	"example.com/planner/app/models"
)

func CreateTaskList(conn *sql.DB) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var list models.TaskList
		if json.NewDecoder(r.Body).Decode(&list) != nil || list.Validate() != nil {
			http.Error(w, "invalid list", http.StatusBadRequest)
			return
		}
		if err := db.InsertTaskList(conn, list); err != nil {
			http.Error(w, "could not save the list", http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusCreated)
	}
}
