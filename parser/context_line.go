package parser

import (
	"bytes"
	"iter"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// takeContext reads a log record for the caller and the object at hand. head is its part before the message.
func (d *Denial) takeContext(record, head string) {
	if d.Kind == KindRBAC || d.Kind == KindOpaque {
		d.takeCaller(record)
	}
	if d.Kind != KindRBAC && d.Kind != KindUnauthenticated {
		d.About = objectIn(logtext.Spaced(record), head)
	}
}

func (d *Denial) takeCaller(record string) {
	says := func(phrases ...string) bool {
		t := logtext.Of(record)
		for _, phrase := range phrases {
			if t.Find(0, phrase) >= 0 {
				return true
			}
		}
		return false
	}
	switch {
	case d.Subresource != "":
	case d.Verb == "list" || d.Verb == "watch":
		if says("reflector.go", "Failed to watch", "ailed to list *", "::reflector", "kube_runtime::watcher", "cache.Reflector", "ReflectorRunnable") {
			d.Caller = CallerReflector
		}
	case d.Resource == "events" && (d.Verb == "create" || d.Verb == "patch"):
		if says("Server rejected event", "(will not retry!)", "Unable to write event", "event_broadcaster.go") {
			d.Caller = CallerEventRecorder
		}
	case d.Verb != "get" && d.Verb != "create" && d.Verb != "update":
	case d.Resource == "leases" || d.Resource == "configmaps" || d.Resource == "endpoints":
		if says("leaderelection", "resource lock", "lease lock", "leader election record", "Failed to update lock", "Failed to update lease") {
			d.Caller, d.Lock = CallerLeaderElection, d.Name
			if lock := lockName().FindStringSubmatch(logtext.Joined(record)); d.Lock == "" && lock != nil {
				d.Lock = lock[1]
			}
		}
	}
}

var (
	lockName = pattern(`\block"?(?:=|: ?| )"?[a-z0-9-]+/([a-z0-9.-]*[a-z0-9])[":]`)

	eventRow       = pattern(`(?:^|[\n\r])(?:([a-z0-9-]+) +)?(?:\d\w*|<\w+>)(?: \(x\d+ over \w+\))? +Warning +\w+ +([\w.]+)/([^ ]+) `)
	eventReference = pattern(`ObjectReference\{Kind:"(\w+)", Namespace:"([^"]*)", Name:"([^"]*)", UID:"[^"]*", APIVersion:"([^"]*)"`)
	forObject      = pattern(`\b(?:for|in) ([A-Z][A-Za-z]+) (?:([a-z0-9-]+)/)?([a-z0-9.-]*[a-z0-9])\b`)
	queueKey       = pattern(`(?:\b(?:key|object|request|Request)"?[=:] ?"?|\b[Ss]ync(?:ing)? (?:\w+ )?"?)([a-z0-9-]+)/([a-z0-9.-]+)`)
	namespacedURL  = pattern(`/v\d\w*/namespaces/([a-z0-9-]+)/`)
)

// objectIn finds the object that a controller was working on, or that an event is about.
func objectIn(record, head string) Object {
	if m := submatch(eventRow, head, "Warning"); m != nil {
		o := objectOfType(m[2])
		o.Namespace, o.Name = m[1], logtext.Joined(m[3])
		return o
	}
	if m := submatch(eventReference, record, "ObjectReference{"); m != nil {
		return Object{Group: groupOf(m[4]), Kind: m[1], Namespace: m[2], Name: m[3]}
	}
	o := Object{
		Kind: valueOf(record, "controllerKind", "reconciler kind", "reconcilerKind"), Group: valueOf(record, "controllerGroup", "reconciler group", "reconcilerGroup"),
		Namespace: valueOf(record, "namespace", "Request.Namespace", "Namespace"),
	}
	if o.Kind != "" {
		o.Name = valueOf(record, "name")
	} else if m := forObject().FindStringSubmatch(logtext.Spaced(head)); m != nil && len(builtin.Named(m[1])) > 0 {
		o.Group, o.Kind, o.Name = builtin.Named(m[1])[0].Group, m[1], m[3]
		if m[2] != "" {
			o.Namespace = m[2]
		}
	} else if strings.Contains(record, "Event occurred") {
		o.Kind, o.Group = valueOf(record, "kind"), groupOf(valueOf(record, "apiVersion"))
	}
	if o.Namespace != "" {
		return o
	}
	if m := queueKey().FindStringSubmatch(head); m != nil {
		o.Namespace, o.Name = m[1], m[2]
	} else if m := submatch(namespacedURL, record, "/namespaces/"); m != nil {
		o.Namespace = m[1]
	}
	return o
}

// objectOfType reads kubectl's "replicaset", "ReplicaSet" or "replicaset.apps".
func objectOfType(name string) Object {
	kind, group, _ := strings.Cut(name, ".")
	for _, known := range builtin.Named(kind) {
		if group == "" || group == known.Group {
			return Object{Group: known.Group, Kind: known.Kind}
		}
	}
	return Object{Group: group, Kind: kind}
}

// valueOf reads the first of these keys from JSON, logfmt or klog pairs.
func valueOf(record string, keys ...string) string {
	for _, key := range keys {
		for rest := record; ; {
			before, after, found := strings.Cut(rest, key)
			if rest = after; !found {
				break
			}
			if before != "" && !ascii.OneOf(before[len(before)-1], ` "{`) {
				continue
			}
			for _, sign := range []string{`":"`, `": "`, `"="`, `="`, `=`} {
				if value, ok := strings.CutPrefix(after, sign); ok {
					return value[:max(0, strings.IndexAny(value+" ", `" ,}`))]
				}
			}
		}
	}
	return ""
}

// takeDescribedObject names the object for a row of `kubectl describe`, from the top of that output.
// upwards gives the row and then each line above it.
func (d *Denial) takeDescribedObject(row []byte, upwards iter.Seq[[]byte]) {
	if d.About.Name != "" || !ascii.HasPrefix(row, "  Warning ") {
		return
	}
	var about Object
	for line := range upwards {
		key, value, _ := bytes.Cut(line, []byte(":"))
		switch value := string(bytes.TrimSpace(value)); string(key) {
		case "Kind":
			about.Kind = value
		case "API Version":
			about.Group = groupOf(value)
		case "Namespace":
			about.Namespace = value
		case "Name":
			about.Name = value
			d.About = about
			return
		}
	}
}
