package parser

import "github.com/rbactriage/rbactriage/internal/builtin"

// takeObject reads the object that an Event is about, or the object whose status this is.
func (d *Denial) takeObject(f fields) {
	for _, parent := range []string{"involvedobject.", "regarding."} {
		if kind := f.get(parent + "kind"); kind != "" {
			d.About = Object{Group: groupOf(f.get(parent + "apiversion")), Kind: kind, Name: f.get(parent + "name"), Namespace: f.get(parent + "namespace")}
			return
		}
	}
	if kind := f.get("kind"); kind != "" && f.get("metadata.name") != "" {
		d.About = Object{Group: groupOf(f.get("apiversion")), Kind: kind, Name: f.get("metadata.name"), Namespace: f.get("metadata.namespace")}
	}
}

// takeNested uses the authorizer's denial that OpenShift 3 gives as an ownership denial's reason:
//
//	cannot set an ownerRef on a resource you can't delete: User "ops" cannot delete pods in project "app", <nil>
func (d *Denial) takeNested(inner *Denial) {
	if d.Kind != KindOwnerFinalizers && d.Kind != KindOwnerDelete {
		return
	}
	if inner.Kind != KindRBAC || inner.Lacks(PartScope) {
		return
	}
	d.User, d.Namespace = inner.User, inner.Namespace
	if inner.Subresource == "finalizers" {
		d.Owner = Object{Group: inner.Group, Resource: inner.Resource}
	} else if inner.Resource == d.Resource && inner.Name == "" {
		inner.Name = d.Name
		inner.regain(PartName)
	}
}

// settle draws conclusions from the object that the record is about.
func (d *Denial) settle() {
	if d.Kind == KindUnauthenticated || d.Basis == BasisURL {
		return
	}
	if d.Kind == KindOwnerScope {
		d.settleOwnerScope()
		return
	}
	if d.Kind == KindOwnerFinalizers && d.Owner == (Object{}) && d.About.Kind != "" {
		d.Owner = d.About
		d.assume(TopicOwner, d.About.Kind)
	}
	if d.Namespace == "" && d.About.Namespace != "" {
		d.Namespace = d.About.Namespace
		d.assume(TopicNamespace, d.About.Namespace)
	}
}

// settleOwnerScope names the side that the message does not.
// The garbage collector's event is about the child, and a controller's log line is about the owner.
func (d *Denial) settleOwnerScope() {
	about := d.About
	fromGarbageCollector := d.Owner.UID != "" && d.Resource == ""
	fromController := d.Owner.UID == "" && d.Owner.Kind == ""
	switch {
	case fromGarbageCollector:
		d.Group, d.Name = about.Group, about.Name
		if about.Kind != "" {
			d.Resource, _ = builtin.Plural(about.Group, about.Kind)
		}
	case fromController:
		d.Owner.Group, d.Owner.Kind, d.Owner.Name = about.Group, about.Kind, about.Name
	}
}
