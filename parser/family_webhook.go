package parser

// admission webhook "team.example.com" denied the request: REASON
var webhookFamily = family{
	kind:     KindWebhook,
	clues:    []string{" denied the r", "ied the req", "ssion webh"},
	openings: []string{"admission webhook", "Admission webhook"},
	read:     readWebhook,
}

func readWebhook(r *reading) bool {
	r.Literal("admission webhook", "Admission webhook")
	if !r.Value(&r.Webhook, "denied the request") {
		return false
	}
	r.takePrefix()
	if r.Literal(":") {
		r.takeReason()
	}
	return true
}
