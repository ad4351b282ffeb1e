package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

func (a *app) applyPlan(ctx context.Context, session *triage.Session, plan suggest.Plan) error {
	if len(plan.Objects()) == 0 {
		a.say("nothing to apply")
		return nil
	}
	client, err := cluster.Connect(a.kube)
	if err != nil {
		return err
	}
	if !a.yes {
		err = confirmOnTerminal(client, plan)
	} else if a.options.Subject == "" && slices.ContainsFunc(plan.Fixes, func(fix suggest.Fix) bool {
		return fix.Recommended && len(fix.Objects) > 0 && fix.Risk != suggest.RiskLow
	}) {
		err = errors.New("a log can name any identity, so --yes covers high-risk grants only together with --subject; nothing was applied")
	}
	if err != nil {
		return err
	}
	a.say("applying to " + client.String())
	lines, err := session.Apply(ctx, client, plan)
	for _, line := range lines {
		a.say(line)
	}
	return err
}

// confirmOnTerminal asks on the terminal itself, since stdin may be the log and stdout a file.
func confirmOnTerminal(client *cluster.Client, plan suggest.Plan) error {
	in, out, err := tea.OpenTTY()
	if err != nil {
		return errors.New("there is no terminal to confirm on: pass --yes to apply from a script; nothing was applied")
	}
	defer in.Close()
	if _, err := fmt.Fprintf(out, "\n%s\nCreate these %d objects in %s? [y/N] ", report.YAML(plan), len(plan.Objects()), client); err != nil {
		return err
	}
	answer, _ := bufio.NewReader(in).ReadString('\n') // The end of input is a no.
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing was applied")
	}
	return nil
}
