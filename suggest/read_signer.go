package suggest

import (
	"fmt"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

func readSigner(r *reading) {
	r.assumeSubject()
	r.dropAssumption(parser.TopicNamespace)
	signerIsLost := r.Lacks(parser.PartRequest) || r.Signer == "" || isPlaceholder(r.Signer)
	if signerIsLost || !among(r.Verb, "approve", "sign", "attest") {
		r.need(NeedWholeMessage)
	}
	r.denied = []Request{{Verb: r.Verb, Group: "certificates.k8s.io", Resource: "signers", Name: r.Signer}}
	r.naming = namesRequired
	r.explanation = gistOf(signerCheck{r.id, r.Verb, r.Signer})
}

type signerCheck struct {
	id           rbac.Identity
	verb, signer string
}

func (g signerCheck) String() string {
	return fmt.Sprintf("To %s for signer %s, %s needs that verb on the signer itself, beside its rights on the request.", g.verb, g.signer, g.id)
}
