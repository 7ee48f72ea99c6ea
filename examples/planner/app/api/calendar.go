package api

import (
	"database/sql"
	"encoding/json"
	"net/http"

	"example.com/planner/app/db"
	"example.com/planner/app/models"
)

func CreateEvent(conn *sql.DB) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var event models.Event
		if json.NewDecoder(r.Body).Decode(&event) != nil || event.Validate() != nil {
			http.Error(w, "invalid event", http.StatusBadRequest)
			return
		}
		if err := db.InsertEvent(conn, event); err != nil {
			http.Error(w, "could not save the event", http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusCreated)
	}
}
