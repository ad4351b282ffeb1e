package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

var errCannotConfirm = fmt.Errorf("%w: pass --yes to apply from a script; nothing was applied", errNoTerminal)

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

func confirmOnTerminal(client *cluster.Client, plan suggest.Plan) error {
	agreed, err := askOnTerminal(fmt.Sprintf("%s\nCreate these %d objects in %s?", report.YAML(plan), len(plan.Objects()), client))
	switch {
	case errors.Is(err, errNoTerminal):
		return errCannotConfirm
	case err != nil:
		return err
	case !agreed:
		return errors.New("nothing was applied")
	}
	return nil
}
