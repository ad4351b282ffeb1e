package recorder

import (
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/suggest"
)

// Check says which right the user lacks for a recording. It changes nothing.
func (r *Recorder) Check(ctx context.Context) error {
	// Any request shows whether the server accepts the impersonation, and its refusal names the right.
	_, err := review(ctx, r.actor, suggest.Request{Verb: "get", Path: "/version"})
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("you may not impersonate %s and any group, which recording needs: %w", rbac.Identify(r.acting.Impersonate.UserName), err)
	} else if err != nil {
		return r.admin.Unreachable(err)
	}
	var missing []string
	for _, right := range rightsToGrant() {
		status, err := review(ctx, r.admin.API, right)
		if err != nil {
			return r.admin.Unreachable(err)
		}
		if !status.Allowed {
			missing = append(missing, right.Verb+" "+right.Resource)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("you may not %s cluster-wide, which recording needs for its temporary roles", strings.Join(missing, ", "))
	}
	r.warnOfMissingAccount(ctx)
	return nil
}

func rightsToGrant() []suggest.Request {
	var rights []suggest.Request
	for _, resource := range temporaryResources {
		verbs := []string{"create", "patch", "list", "delete"}
		if strings.HasSuffix(resource, "roles") {
			verbs = append(verbs, "escalate", "bind")
		}
		for _, verb := range verbs {
			rights = append(rights, suggest.Request{Verb: verb, Group: rbacv1.GroupName, Resource: resource})
		}
	}
	return rights
}

// warnOfMissingAccount catches a typo, since the server lets one impersonate an account that does not exist.
func (r *Recorder) warnOfMissingAccount(ctx context.Context) {
	id := rbac.Identify(r.User)
	if !id.IsAccount() {
		return
	}
	_, err := r.admin.API.CoreV1().ServiceAccounts(id.Namespace).Get(ctx, id.Account, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		r.journal.warn(fmt.Errorf("there is no service account %s yet; the result will bind that name", id))
	}
}

// review asks whether the client itself may make a request.
func review(ctx context.Context, client kubernetes.Interface, request suggest.Request) (authorizationv1.SubjectAccessReviewStatus, error) {
	spec := cluster.ReviewSpec(request)
	question := &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: spec.ResourceAttributes, NonResourceAttributes: spec.NonResourceAttributes},
	}
	answer, err := client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return authorizationv1.SubjectAccessReviewStatus{}, err
	}
	return answer.Status, nil
}
