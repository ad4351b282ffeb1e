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
	if err := a.getConsent(session, client, plan); err != nil {
		return err
	}
	a.say("applying to " + client.String())
	lines, err := session.Cluster.Apply(ctx, client, plan)
	for _, line := range lines {
		a.say(line)
	}
	return err
}

func (a *app) getConsent(session *triage.Session, client *cluster.Client, plan suggest.Plan) error {
	if !a.yes {
		return confirmOnTerminal(client, plan)
	}
	if err := session.CheckUnattended(plan); err != nil {
		return fmt.Errorf("%w; nothing was applied", err)
	}
	return nil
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
