package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rbactriage/rbactriage/internal/fixes"
	"github.com/rbactriage/rbactriage/suggest"
)

const (
	// proofTimeout is how long the authorizer may go without settling another permission.
	proofTimeout = 15 * time.Second
	proofPause   = 5 * time.Millisecond
	// replicaLag is for the other API servers of a cluster. Each has its own cache, and a review reaches only one.
	replicaLag = 2 * time.Second
)

// Progress is told of each change as it is made.
type Progress struct {
	Say func(string)
	// Created and Deleted may be nil.
	Created, Deleted func(suggest.Object)
}

// Merge creates the new pairs, waits until they are in force, and only then deletes the old.
// Wherever it stops, every right is still there, and a new plan takes up the rest.
func (c *Client) Merge(ctx context.Context, scope Scope, merges []fixes.Merge, progress Progress) error {
	var first, second []fixes.Merge
	for _, merge := range merges {
		first = append(first, merge.FirstStep())
	}
	if err := c.replace(ctx, scope, first, progress); err != nil {
		return err
	}
	if !slices.ContainsFunc(merges, fixes.Merge.HasSecondStep) {
		return nil
	}
	snapshot, err := c.Snapshot(ctx, scope)
	if err != nil {
		return err
	}
	for _, merge := range merges {
		if !merge.HasSecondStep() {
			continue
		}
		step, err := merge.SecondStep(snapshot)
		if err != nil {
			return err
		}
		second = append(second, step)
	}
	return c.replace(ctx, scope, second, progress)
}

func (c *Client) replace(ctx context.Context, scope Scope, merges []fixes.Merge, progress Progress) error {
	objects, old := fixes.Changes(merges)
	// A right that was revoked while the question stood must not come back.
	err := c.checkDeletable(ctx, scope, old)
	if err == nil {
		err = c.checkMayReview(ctx, merges)
	}
	if err != nil {
		return fmt.Errorf("%w; the old objects stay, and no new one was made", err)
	}
	err = c.createMerged(ctx, objects, progress)
	if err == nil {
		err = c.awaitInForce(ctx, merges)
	}
	if err == nil {
		err = c.checkReplaced(ctx, scope, merges)
	}
	if err != nil {
		return fmt.Errorf("%w; the old objects stay", err)
	}
	progress.Say("confirmed by access review: no right depends on the old objects now")
	return c.deleteAll(ctx, old, progress)
}

// checkMayReview finds out before anything is created whether the proof can be had.
func (c *Client) checkMayReview(ctx context.Context, merges []fixes.Merge) error {
	for _, merge := range merges {
		permission, isOpen := fixes.NewProof(merge).Next()
		if !isOpen {
			continue
		}
		if _, err := c.reviewOne(ctx, permission); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) createMerged(ctx context.Context, objects []suggest.Object, progress Progress) error {
	outcome, err := c.Apply(ctx, objects)
	for _, line := range outcome.Lines() {
		progress.Say(line)
	}
	if progress.Created != nil {
		for _, object := range slices.Concat(outcome.Created, outcome.Unchanged) {
			progress.Created(object)
		}
	}
	return err
}

func (c *Client) awaitInForce(ctx context.Context, merges []fixes.Merge) error {
	for _, merge := range merges {
		if err := c.prove(ctx, fixes.NewProof(merge)); err != nil {
			return err
		}
	}
	return pause(ctx, replicaLag)
}

func (c *Client) prove(ctx context.Context, proof *fixes.Proof) error {
	deadline := time.Now().Add(proofTimeout)
	for {
		permission, isOpen := proof.Next()
		if !isOpen {
			return nil
		}
		status, err := c.reviewOne(ctx, permission)
		if err != nil {
			return err
		}
		if proof.Answer(status.Allowed, status.Reason) {
			deadline = time.Now().Add(proofTimeout)
			continue
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s, no access review shows that a merged role lets %s %s (allowed: %t, reason: %q)",
				proofTimeout, permission.User, permission, status.Allowed, status.Reason)
		}
		if err := pause(ctx, proofPause); err != nil {
			return err
		}
	}
}

func (c *Client) reviewOne(ctx context.Context, permission suggest.Request) (reviewStatus, error) {
	status, err := c.review(ctx, permission)
	if apierrors.IsForbidden(err) {
		return status, ErrMayNotReview
	}
	if err != nil {
		return status, fmt.Errorf("reviewing %s: %w", permission, err)
	}
	return status, nil
}

func (c *Client) checkReplaced(ctx context.Context, scope Scope, merges []fixes.Merge) error {
	snapshot, err := c.Snapshot(ctx, scope)
	if err != nil {
		return err
	}
	for _, merge := range merges {
		if err := merge.CheckCreated(snapshot); err != nil {
			return err
		}
		if err := fixes.CheckUnchanged(snapshot, merge.Old); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
