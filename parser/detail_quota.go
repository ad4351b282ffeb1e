package parser

import "strings"

// readQuotaDetail reads one of:
//
//	requested: cpu=2,pods=1, used: cpu=0,pods=4, limited: cpu=1,pods=4
//	failed quota: q: must specify limits.cpu for: a,b; limits.memory for: a
//	insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]
func readQuotaDetail(reason reasonText) *Detail {
	if usage := usageIn(reason); usage != nil {
		return &Detail{Variant: VariantQuotaExceeded, Usage: usage}
	}
	if _, list, found := reason.cut("must specify "); found {
		return &Detail{Variant: VariantQuotaUndeclared, Undeclared: undeclaredIn(list)}
	}
	if reason.startsWith("insufficient") {
		return &Detail{Variant: VariantQuotaRequired}
	}
	return nil
}

// usageIn meets no line breaks: the family puts this reason together from the three lists that it read.
func usageIn(reason reasonText) []QuotaUsage {
	rest, found := strings.CutPrefix(string(reason), "requested: ")
	if !found {
		return nil
	}
	requested, rest, _ := strings.Cut(rest, ", used: ")
	used, rest, _ := strings.Cut(rest, ", limited: ")
	limited, _, _ := strings.Cut(rest, " ")
	if !isOneWord(requested) || !isOneWord(used) || !isOneWord(limited) {
		return nil
	}
	var usage []QuotaUsage
	for item := range strings.SplitSeq(requested, ",") {
		resource, amount, _ := strings.Cut(item, "=")
		usage = append(usage, QuotaUsage{Resource: resource, Requested: amount, Used: amountOf(resource, used), Limit: amountOf(resource, limited)})
	}
	return usage
}

func isOneWord(s string) bool { return s != "" && !strings.Contains(s, " ") }

// amountOf looks a resource up in NAME=QUANTITY[,NAME=QUANTITY]….
func amountOf(resource, list string) string {
	for item := range strings.SplitSeq(list, ",") {
		if name, amount, _ := strings.Cut(item, "="); name == resource {
			return amount
		}
	}
	return ""
}

func undeclaredIn(list reasonText) []Undeclared {
	var all []Undeclared
	for _, entry := range list.split("; ") {
		resources, containers, _ := entry.cut("for: ")
		resources, namesContainers := resources.cutSuffix(" ")
		if !namesContainers {
			resources, containers = entry, ""
		}
		all = append(all, Undeclared{Resources: nameList(resources), Containers: nameList(containers)})
	}
	return all
}

// nameList reads "a,b". The server puts no space in it, so one shows that a logger's own words follow.
func nameList(text reasonText) string {
	if names := text.identifier(); isOneWord(names) {
		return names
	}
	return text.prose()
}
