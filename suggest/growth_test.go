package suggest_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rbactriage/rbactriage/corpus"
	"github.com/rbactriage/rbactriage/internal/seeded"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// crowded gives as many denials as roles, spread over some accounts.
func crowded(size, accounts int) ([]parser.Finding, suggest.Options) {
	var parts []suggest.Evidence
	var log strings.Builder
	for i := range size {
		e := holding(suggest.OriginManifests, "shop", "get list", fmt.Sprintf("held%ds", i))
		e.Bindings[0].Subjects[0].Name = fmt.Sprint("op", i%accounts)
		parts = append(parts, e)
		log.WriteString(denied(fmt.Sprint(op, i%accounts), fmt.Sprintf("list wanted%ds", i), "shop") + "\n")
	}
	return parser.Parse(log.String()), given(parts...)
}

func bytesAllocatedBy(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// Every binding that a cause examines is copied for it, so the bytes allocated count that work.
func TestWorkIsInProportionToFindingsAndRoles(t *testing.T) {
	for _, accounts := range []int{1, 2000} {
		work := func(size int) float64 {
			findings, options := crowded(size, accounts)
			return bytesAllocatedBy(func() { suggest.Suggest(findings, options) })
		}
		if growth := work(2000) / work(500); growth > 5 {
			t.Errorf("%d accounts: four times the input took %.1f times the work", accounts, growth)
		}
	}
}

func TestAMisspelledRuleIsFoundAmongMany(t *testing.T) {
	long := strings.Repeat("abcdefg", 10) + "s"
	for _, c := range [][2]string{
		{"pod", "pods"}, {"Pods", "pods"}, {"podss", "pods"}, {"pdos", "pods"}, {"pots", "pods"}, {"jobs, pods", "pods"},
		{"Policy", "policies"}, {"Box", "boxes"}, {"x" + long, long},
	} {
		misspelled := holding(suggest.OriginManifests, "shop", "list", c[0])
		parts := []suggest.Evidence{misspelled}
		for i := range 20 {
			parts = append(parts, holding(suggest.OriginManifests, "shop", "list", fmt.Sprint("other", i)))
		}
		plan := suggest.Suggest(parser.Parse(denied(op, "list "+c[1], "shop")), given(parts...))
		if cause := plan.Fixes[0].Cause; cause != suggest.CauseMisspelledRule {
			t.Errorf("%q for %q: the cause is %s", c[0], c[1], cause)
		}
	}
}

func drawArrival(t *rapid.T) parser.Denial {
	pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "part") }
	text := pick("", "reflector.go:1] ") + denied(
		pick(op, op, "system:serviceaccount:shop:default", "shop:op"),
		pick("list pods", "list services", "list jobs.batch", "list kafkas.kafka.strimzi.io", "list certificates.cert-manager.io", "delete pods web-x2k9p", "delete pods web-b7q4z"),
		pick("", "shop"))
	switch pick("plain", "plain", "plain", "nameless", "example") {
	case "nameless":
		text = "Failed to watch *v1.Pod: unknown (get pods)"
	case "example":
		text = rapid.SampledFrom(corpus.Examples()).Draw(t, "example").Input
	}
	found := parser.Parse(text)
	if len(found) == 0 {
		t.Skip("no denial")
	}
	found[0].Groups = strings.Fields(pick("", "", "", "", "readers"))
	return found[0].Denial
}

func TestAFollowerAgreesWithSuggest(t *testing.T) {
	forGroup := holding(suggest.OriginManifests, "ops", "list", "services")
	forGroup.Bindings[0].Subjects[0].Kind, forGroup.Bindings[0].Subjects[0].Name = "Group", "readers"
	evidence := given(holding(suggest.OriginManifests, "shop", "list watch", "pods"), holding(suggest.OriginManifests, "web", "list", "jobs.batch"), forGroup)
	seeded.Check(t, 500, func(t *rapid.T) {
		options := evidence
		options.Subject = rapid.SampledFrom([]string{"", "", "shop:op"}).Draw(t, "subject")
		var collector parser.Collector
		follower, _ := suggest.Follow(nil, options)
		latest := map[string][]suggest.Fix{}
		for _, batch := range rapid.SliceOfN(rapid.SliceOfN(rapid.Custom(drawArrival), 1, 2), 2, 10).Draw(t, "batches") {
			for _, d := range batch {
				collector.Add(d)
			}
			var planned []suggest.Finding
			revised, ok := collector.Revised()
			if ok {
				planned, ok = follower.Add(revised, collector.Snapshot)
			}
			if !ok {
				clear(latest)
				follower, planned = suggest.Follow(collector.Snapshot(), options)
			}
			for _, f := range planned {
				latest[f.ID] = f.Own().Fixes
			}
			want := map[string][]suggest.Fix{}
			for _, f := range suggest.Suggest(collector.Findings(), options).Findings {
				want[f.ID] = f.Own().Fixes
			}
			if !reflect.DeepEqual(latest, want) {
				t.Fatalf("got  %+v\nwant %+v", latest, want)
			}
		}
	})
}
