package suggest

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

func adviseQuota(_ *planner, x *problem) []proposal {
	show := "To see the quota: " + kubectl(x.Namespace, "describe", strings.TrimSuffix("resourcequota/"+x.Policy, "/"))
	if m := regexp.MustCompile(`^requested: (\S+), used: (\S+), limited: (\S+)`).FindStringSubmatch(x.Reason); m != nil {
		steps := append(quotaSums(m[1], amounts(m[2]), amounts(m[3])), "Ask for less, free some by removing other objects, or have the quota raised.", show)
		return change(CauseNotRBAC, fmt.Sprintf("The ResourceQuota %s has no room for %s.", x.Policy, x.refused()), steps...)
	}
	if _, missing, ok := strings.Cut(x.Reason, "must specify "); ok {
		return change(CauseNotRBAC, fmt.Sprintf("The ResourceQuota %s refused %s, because it counts resources that a container does not declare.", x.Policy, x.refused()),
			"Under each container's resources, set "+strings.ReplaceAll(missing, " for: ", " for ")+".", "Or add a LimitRange that gives defaults.", show)
	}
	step := "The quota's usage is not computed yet, so retry. If this lasts, check kube-controller-manager."
	if strings.HasPrefix(x.Reason, "insufficient") {
		step = "The cluster allows this only in namespaces with a ResourceQuota that covers it. Add one with a matching scopeSelector, or use another priority class."
	}
	return change(CauseNotRBAC, "Quota admission refused "+x.refused()+".", "It said: "+x.Reason, step, show)
}

func amounts(list string) map[string]resource.Quantity {
	all := map[string]resource.Quantity{}
	for item := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(item, "=")
		if q, ok := quantity(value); ok {
			all[name] = q
		}
	}
	return all
}

// quantity refuses exponents, on which ParseQuantity and arithmetic can spend minutes.
func quantity(text string) (resource.Quantity, bool) {
	if len(text) > 24 || strings.ContainsAny(strings.TrimSuffix(text, "Ei"), "eE") {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

func difference(a, b resource.Quantity) *resource.Quantity {
	a = a.DeepCopy()
	a.Sub(b)
	return &a
}

func quotaSums(requestedList string, used, limited map[string]resource.Quantity) []string {
	var steps []string
	requested := amounts(requestedList)
	for item := range strings.SplitSeq(requestedList, ",") {
		name, _, _ := strings.Cut(item, "=")
		ask, inUse := requested[name], used[name]
		limit, ok := limited[name]
		if !ok {
			continue
		}
		total := ask.DeepCopy()
		total.Add(inUse)
		steps = append(steps, fmt.Sprintf("%s: %s used + %s requested = %s, which is %s over the limit of %s.", name, &inUse, &ask, &total, difference(total, limit), &limit))
	}
	return steps
}

func adviseLimitRange(_ *planner, x *problem) []proposal {
	var steps []string
	bounds := regexp.MustCompile(`(minimum|maximum) (\S+) usage per (\w+) is ([\w.]*\w)(?:, but (\w+) is ([\w.]*\w)|\.\s+No (\w+) is specified)`)
	for _, m := range bounds.FindAllStringSubmatch(x.Reason, -1) {
		which, name, per, bound, field, actual, absent := m[1], m[2], m[3], m[4], m[5], m[6], m[7]
		b, _ := quantity(bound)
		a, _ := quantity(actual)
		switch {
		case absent != "":
			steps = append(steps, fmt.Sprintf("Set a %s %s: the %s per %s is %s.", name, absent, which, per, bound))
		case which == "minimum":
			steps = append(steps, fmt.Sprintf("Raise the %s %s per %s by %s, from %s to %s.", name, field, per, difference(b, a), actual, bound))
		default:
			steps = append(steps, fmt.Sprintf("Lower the %s %s per %s by %s, from %s to %s.", name, field, per, difference(a, b), actual, bound))
		}
	}
	if len(steps) == 0 {
		steps = []string{"It said: " + x.Reason}
	}
	if strings.Contains(x.Reason, "less than or equal to") {
		steps = append(steps, "The pod sets no limit, so a LimitRange gave it a default below its request. Set a limit of at least the request, or lower the request.")
	}
	steps = append(steps, "To see the bounds: "+kubectl(x.Namespace, "describe", "limitrange"))
	return change(CauseNotRBAC, "The namespace's LimitRange refused "+x.refused()+".", steps...)
}
