package suggest

// Hint is what a symptom usually means. It is no finding, and grants nothing.
type Hint struct {
	Summary string `json:"summary"`
}
