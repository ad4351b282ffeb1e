package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/rbactriage/rbactriage/suggest"
)

// Outcome says what became of each object.
type Outcome struct {
	Created, Unchanged, NotCreated []suggest.Object
}

// Lines lists the objects by what became of them.
func (o Outcome) Lines() []string {
	var lines []string
	for _, part := range []struct {
		label   string
		objects []suggest.Object
	}{{"created", o.Created}, {"already there:", o.Unchanged}, {"not created:", o.NotCreated}} {
		for _, object := range part.objects {
			lines = append(lines, part.label+" "+object.String())
		}
	}
	return lines
}

// Apply creates objects and changes none. It writes nothing unless all pass a dry run, and creates every role before any binding.
func (c *Client) Apply(ctx context.Context, objects []suggest.Object) (Outcome, error) {
	var o Outcome
	var problem error
	for _, wantRole := range []bool{true, false} {
		for _, object := range objects {
			if (object.RoleRef == nil) != wantRole {
				continue
			}
			exists := false
			if problem == nil {
				exists, problem = c.rehearse(ctx, object, o.NotCreated)
			}
			if exists {
				o.Unchanged = append(o.Unchanged, object)
			} else {
				o.NotCreated = append(o.NotCreated, object)
			}
		}
	}
	for problem == nil && len(o.NotCreated) > 0 {
		if problem = c.create(ctx, o.NotCreated[0], false); problem == nil {
			o.Created, o.NotCreated = append(o.Created, o.NotCreated[0]), o.NotCreated[1:]
		}
	}
	return o, problem
}

// rehearse reports whether an identical object exists, and otherwise dry-runs its creation.
func (c *Client) rehearse(ctx context.Context, object suggest.Object, pending []suggest.Object) (exists bool, err error) {
	body, err := addressed(c.API.RbacV1().RESTClient().Get(), object).Name(object.Metadata.Name).Do(ctx).Raw()
	switch {
	case err == nil:
		var stored struct {
			suggest.Object
			AggregationRule json.RawMessage `json:"aggregationRule"`
		}
		if err := json.Unmarshal(body, &stored); err != nil {
			return false, err
		}
		if stored.Metadata = object.Metadata; stored.AggregationRule == nil && sameContent(stored.Object, object) {
			return true, nil
		}
		return false, fmt.Errorf("%s already exists with other content; inspect it, and delete it if it is not yours", object)
	case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
		return false, c.Unreachable(err)
	}
	err = c.create(ctx, object, true)
	// For a user without bind, the server looks the role up, and a dry run has not stored it.
	if apierrors.IsNotFound(err) && object.RoleRef != nil && slices.ContainsFunc(pending, func(role suggest.Object) bool {
		return role.Metadata.Name == object.RoleRef.Name && role.Metadata.Namespace == object.Metadata.Namespace
	}) {
		return false, nil
	}
	return false, err
}

func sameContent(a, b suggest.Object) bool {
	return equality.Semantic.DeepEqual(a.Rules, b.Rules) && equality.Semantic.DeepEqual(a.RoleRef, b.RoleRef) && slices.Equal(a.Subjects, b.Subjects)
}

func (c *Client) create(ctx context.Context, object suggest.Object, dryRun bool) error {
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	request := addressed(c.API.RbacV1().RESTClient().Post(), object).SetHeader("Content-Type", "application/json").Param("fieldManager", "rbactriage").Body(body)
	if dryRun {
		request.Param("dryRun", "All")
	}
	switch err := request.Do(ctx).Error(); {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("you may not create %s; someone who may, and who holds its permissions, has to apply it: %w", object, err)
	case err != nil:
		return fmt.Errorf("creating %s: %w", object, err)
	}
	return nil
}

func addressed(request *rest.Request, object suggest.Object) *rest.Request {
	namespace := object.Metadata.Namespace
	return request.NamespaceIfScoped(namespace, namespace != "").Resource(strings.ToLower(string(object.Kind))+"s").SetHeader("Accept", "application/json")
}
