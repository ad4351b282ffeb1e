package builtin

import (
	_ "embed"
	"strings"
	"sync"
)

// Controller is one of kube-controller-manager's controllers. Kinds are written RESOURCE[.GROUP].
type Controller struct {
	User string
	// Owners are the kinds whose finalizers its default role may update.
	Owners []string
	// Children are the kinds that its default role may create.
	Children []string
}

//go:embed controllers.tsv
var controllerTable string

// Controllers lists the built-in controllers.
var Controllers = sync.OnceValue(func() []Controller {
	list := func(field string) []string { return strings.Fields(strings.ReplaceAll(field, ",", " ")) }
	var all []Controller
	for row := range Rows(controllerTable) {
		all = append(all, Controller{User: "system:serviceaccount:kube-system:" + row[0], Owners: list(row[1]), Children: list(row[2])})
	}
	return all
})

// ControllerFor finds the built-in controller that runs as user.
func ControllerFor(user string) (Controller, bool) {
	for _, c := range Controllers() {
		if c.User == user {
			return c, true
		}
	}
	return Controller{}, false
}
