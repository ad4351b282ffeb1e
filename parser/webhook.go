package parser

// admission webhook "team.example.com" denied the request: REASON
var webhookFamily = family{
	kind:     KindWebhook,
	clues:    []string{" denied the r", "ied the req", "ssion webh"},
	openings: []string{"admission webhook", "Admission webhook"},
	read: func(r *reading) bool {
		r.literal("admission webhook", "Admission webhook")
		if !r.value(&r.Webhook, "denied the request") {
			return false
		}
		r.takePrefix()
		if r.literal(":") {
			r.Reason = r.prose(r.start)
		}
		return true
	},
}
