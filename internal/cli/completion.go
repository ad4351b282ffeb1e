package cli

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/report"
)

func (a *app) registerCompletions(root *cobra.Command) {
	for name, complete := range map[string]cobra.CompletionFunc{
		"output":          cobra.FixedCompletions(report.Names(), cobra.ShellCompDirectiveNoFileComp),
		"prefer":          cobra.FixedCompletions(variantNames(), cobra.ShellCompDirectiveNoFileComp),
		"context":         a.completeContexts,
		"namespace":       a.completeFromCluster("namespaces"),
		"watch-namespace": a.completeFromCluster("namespaces"),
	} {
		cobra.CheckErr(root.RegisterFlagCompletionFunc(name, complete))
	}
}

func (a *app) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, _ := a.kube.ToRawKubeConfigLoader().RawConfig() // A broken kubeconfig completes to nothing.
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

// completeFromCluster offers the names of a core kind. It gives up quickly and silently, since the user is typing.
func (a *app) completeFromCluster(resource string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		client, err := cluster.Connect(a.kube)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
		defer cancel()
		body, err := client.API.CoreV1().RESTClient().Get().NamespaceIfScoped(client.Namespace, resource == "pods").Resource(resource).
			SetHeader("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1").DoRaw(ctx)
		var list metav1.PartialObjectMetadataList
		if err != nil || json.Unmarshal(body, &list) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		var names []string
		for _, item := range list.Items {
			names = append(names, item.Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
