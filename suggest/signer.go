package suggest

import (
	"fmt"

	"github.com/rbactriage/rbactriage/parser"
)

func readSigner(p *planner, x *problem) {
	p.assumeSubject(x)
	x.needScope(true)
	if x.Lacks(parser.PartRequest) || x.Signer == "" || isPlaceholder(x.Signer) || !among(x.Verb, "approve", "sign", "attest") {
		x.need(needWholeMessage)
	}
	x.denied = []Request{{Verb: x.Verb, Group: "certificates.k8s.io", Resource: "signers", Name: x.Signer}}
	x.explanation = fmt.Sprintf("To %s for signer %s, %s needs that verb on the signer itself, beside its rights on the request.", x.Verb, x.Signer, identify(x.User))
}
