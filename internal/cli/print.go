package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/rbactriage/rbactriage/internal/patch"
	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

// print writes the result, or what is left of it if it has been streamed.
func (a *app) print(session *triage.Session, plan suggest.Plan) error {
	if len(plan.Findings) == 0 {
		a.sayNothingFound(session, len(plan.Hints))
	}
	format := a.output.format()
	var err error
	switch {
	case a.stream != nil:
		err = a.stream.finish(plan)
	case format.IsPatch():
		err = a.printDiff(plan)
	default:
		_, err = io.WriteString(a.Out, format.Render(plan))
	}
	if format.Cautions == report.Nowhere || format.Cautions == report.InComments && !isTerminal(a.Out) {
		for _, notice := range report.Notices(plan) {
			a.say(notice)
		}
	}
	if format.Cautions != report.InFull {
		for i := range plan.Hints {
			a.say("hint: " + report.Hint(&plan.Hints[i]))
		}
	}
	return err
}

func (a *app) printDiff(plan suggest.Plan) error {
	diff, base, err := patch.Diff(plan, &a.options.Evidence)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(a.Out, diff)
	here, hereErr := os.Stat(".")
	if there, thereErr := os.Stat(base); hereErr == nil && thereErr == nil && !os.SameFile(here, there) {
		a.say("the manifests are outside this folder, so apply the patch with: " + safe.Command("git", "-C", base, "apply"))
	}
	return err
}

func (a *app) sayNothingFound(session *triage.Session, hints int) {
	if job := session.Job(); job != nil {
		if !session.Status().Failed {
			a.say("nothing was refused in " + counted(int64(len(job.Calls)), "distinct request"))
		}
		return
	}
	status := session.Status()
	read := counted(status.Lines, "line") + " from " + counted(int64(status.Sources), "source")
	if others := len(session.Input.Findings()); others > 0 {
		a.say(fmt.Sprintf("no denials of %s in %s; --subject left out %d of others", a.options.Subject, read, others) + leadIntoHints(hints))
	} else {
		a.say("no denials in " + read + leadIntoHints(hints))
	}
}

func leadIntoHints(hints int) string {
	switch hints {
	case 0:
		return ""
	case 1:
		return ", but there is a hint:"
	}
	return fmt.Sprintf(", but there are %d hints:", hints)
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func (a *app) printNotice(n triage.Notice) {
	a.say(n.Err.Error())
	a.printOwnRole(n.Err)
}
