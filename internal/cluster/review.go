package cluster

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/rbactriage/rbactriage/suggest"
)

// ErrMayNotReview means that every way of asking the cluster about a request was refused.
var ErrMayNotReview = errors.New("you may not run access reviews for this subject (create subjectaccessreviews), so the cluster's own answer is missing")

// Review asks the cluster whether it allows each request. With an error, it returns the answers that it did get.
func (c *Client) Review(ctx context.Context, requests []suggest.Request) (map[suggest.Request]bool, error) {
	answers, refused := map[suggest.Request]bool{}, false
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, r := range requests {
		group.Go(func() error {
			allowed, err := c.review(ctx, r)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				answers[r] = allowed
			case apierrors.IsForbidden(err):
				refused = true
			case !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err):
				return c.Unreachable(err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || !refused {
		return answers, err
	}
	return answers, ErrMayNotReview
}

// review tries each way of asking in turn: as a cluster administrator, as a namespace's admin, and as the subject itself.
func (c *Client) review(ctx context.Context, r suggest.Request) (bool, error) {
	// A review adds no groups by itself, and without them it would say no to what a group's binding allows.
	spec := authorizationv1.SubjectAccessReviewSpec{User: r.User, Groups: r.Groups()}
	if r.Path != "" {
		spec.NonResourceAttributes = &authorizationv1.NonResourceAttributes{Verb: r.Verb, Path: r.Path}
	} else {
		spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Verb: r.Verb, Group: r.Group, Resource: r.Resource, Subresource: r.Subresource, Name: r.Name, Namespace: r.Namespace,
		}
	}
	client, create := c.API.AuthorizationV1(), metav1.CreateOptions{}
	review, err := client.SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, create)
	if !apierrors.IsForbidden(err) {
		return err == nil && review.Status.Allowed, err
	}
	if r.Namespace != "" && len(rest.IsValidPathSegmentName(r.Namespace)) == 0 {
		local := &authorizationv1.LocalSubjectAccessReview{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace}, Spec: spec}
		if local, err = client.LocalSubjectAccessReviews(r.Namespace).Create(ctx, local, create); !apierrors.IsForbidden(err) {
			return err == nil && local.Status.Allowed, err
		}
	}
	me, err := c.API.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, create)
	if err != nil || me.Status.UserInfo.Username != r.User {
		config := rest.CopyConfig(c.config)
		config.Impersonate = rest.ImpersonationConfig{UserName: r.User}
		if client, err = authorizationclient.NewForConfig(config); err != nil {
			return false, err
		}
	}
	self, err := client.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: spec.ResourceAttributes, NonResourceAttributes: spec.NonResourceAttributes},
	}, create)
	return err == nil && self.Status.Allowed, err
}
