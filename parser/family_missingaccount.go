package parser

import "strings"

// error looking up service account n/ghost: serviceaccount "ghost" not found
var missingAccountFamily = family{
	kind:     KindServiceAccountMissing,
	clues:    []string{"error looking up service account", "was not found, retry after"},
	openings: []string{"error looking up service account", "service account"},
	read: func(r *reading) bool {
		var account string
		if r.Literal("error looking up service account") {
			if !r.Value(&account, ": serviceaccount") {
				return false
			}
			var name string
			r.Value(&name, "not found")
		} else if !r.Literal("service account") || !r.Value(&account, "was not found, retry after the service account is created") {
			return false
		}
		r.takePrefix()
		r.Namespace, r.Account, _ = strings.Cut(account, "/")
		return true
	},
}
