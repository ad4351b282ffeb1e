package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// sccFaultPhrases is in the order that [Detail.SCCFaults] lists them.
var sccFaultPhrases = []struct {
	fault   SCCFault
	phrases []string
}{
	{FaultRootUser, []string{"runAsUser: Invalid value: 0:"}},
	{FaultFixedUser, []string{"runAsUser: Invalid"}},
	{FaultFixedGroups, []string{"fsGroup: Invalid", "supplementalGroups: Invalid"}},
	{FaultHostNetwork, []string{"hostNetwork: Invalid", "hostPort: Invalid"}},
	{FaultHostProcesses, []string{"hostPID: Invalid", "hostIPC: Invalid"}},
	{FaultHostPath, []string{"hostPath volumes are not allowed"}},
	{FaultPrivileged, []string{"privileged: Invalid"}},
	{FaultCapabilities, []string{"capabilities.add: Invalid"}},
	{FaultSELinux, []string{"seLinuxOptions"}},
	{FaultPrivilegeEscalation, []string{"allowPrivilegeEscalation: Invalid"}},
}

// readSCCDetail reads the list of what each SCC objected to:
//
//	[provider restricted-v2: .containers[0].runAsUser: Invalid value: 999: must be in the ranges: [1000660000, 1000669999]]
func readSCCDetail(reason reasonText) *Detail {
	var faults []SCCFault
	for _, known := range sccFaultPhrases {
		if reason.hasAny(known.phrases...) {
			faults = append(faults, known.fault)
		}
	}
	fields := invalidFieldsIn(reason)
	hasV2 := reason.has("-v2")
	if len(faults) == 0 && len(fields) == 0 && !hasV2 {
		return nil
	}
	return &Detail{SCCFaults: faults, InvalidFields: fields, HasV2: hasV2}
}

func invalidFieldsIn(reason reasonText) []string {
	var fields []string
	for {
		before, after, found := reason.cut(": Invalid value")
		if !found {
			return fields
		}
		reason = after
		path := fieldPathAtEnd(before)
		if path != "" && !slices.Contains(fields, path) {
			fields = append(fields, path)
		}
	}
}

// fieldPathAtEnd reads a path such as spec.volumes[0] backwards. It returns "" if text does not end in one.
func fieldPathAtEnd(text reasonText) string {
	start := len(text)
	for start > 0 && continuesPath(text, start-1) {
		start--
	}
	path := strings.TrimLeft(text[start:].identifier(), ".[")
	name := strings.TrimSuffix(path, "]")
	if name == "" || !isWordByte(name[len(name)-1]) {
		return ""
	}
	return path
}

// pathRoots are what a refused field's path begins with, where no provider's name comes before it.
var pathRoots = []string{"spec.", "securityContext.", "capabilities.", "fsGroup", "supplementalGroups", "seLinuxOptions."}

// continuesPath reports whether the byte at i belongs to the path that follows it.
func continuesPath(text reasonText, i int) bool {
	if !logtext.IsBreak(text[i]) {
		return isWordByte(text[i]) || ascii.OneOf(text[i], ".[]")
	}
	// OpenShift 3 has only a space between entries, and a line may break there:
	// "Host network is not allowed to be used spec.containers[0].securityContext.hostPort: Invalid value"
	startsAnew := slices.ContainsFunc(pathRoots, text[i:].startsWith)
	return !startsAnew || text[:i].endsWith(".")
}

func isWordByte(c byte) bool { return ascii.IsAlnum(c) || c == '_' }
