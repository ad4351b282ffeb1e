package pods

import (
	"strings"
	"testing"
)

func TestNeeds(t *testing.T) {
	const always = "get pods, list pods, get pods/log, list events"
	for _, test := range []struct {
		request
		want string
	}{
		{request{}, always},
		{request{args: "lone"}, always},
		{request{follow: true}, always + ", watch pods, watch events"},
		{request{args: "deploy/web"}, always + ", get deployments.apps, get replicasets.apps"},
		{request{args: "sts/db cj/backup"}, always + ", get statefulsets.apps, get cronjobs.batch, get jobs.batch"},
	} {
		var needs []string
		for _, need := range test.query(t).needs() {
			needs = append(needs, need.String())
			if need.Namespace != "shop" {
				t.Errorf("%+v: %s is needed in %q", test.request, need, need.Namespace)
			}
		}
		if got := strings.Join(needs, ", "); got != test.want {
			t.Errorf("%+v: got %s, want %s", test.request, got, test.want)
		}
	}
}
