package pods

import "strings"

// IsReplaced reports whether the pod is gone, and has an owner that keeps its pods running.
func (c *Container) IsReplaced() bool {
	keepsPods := c.owner.name != "" && c.owner.kind != kindJob && c.owner.kind != kindCronJob
	return c.Life == Deleted && keepsPods
}

// RestartArguments returns kubectl's arguments that run the container anew.
// There are none for a Job's pod or one with no owner, which only its manifest can bring back.
func (c *Container) RestartArguments() []string {
	owner := strings.ToLower(string(c.owner.kind)) + "/" + c.owner.name
	switch c.owner.kind {
	case "", kindJob:
		return nil
	case kindDeployment, kindStatefulSet, kindDaemonSet:
		return []string{"rollout", "restart", owner, "-n", c.Namespace}
	case kindCronJob:
		return []string{"create", "job", c.owner.name + "-again", "--from", owner, "-n", c.Namespace}
	default:
		return []string{"delete", "pod/" + c.Pod, "-n", c.Namespace}
	}
}
