// Package cluster talks to a live API server: it gathers evidence, asks what is allowed, and applies fixes.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/kubernetes"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs that use the OIDC provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const defaultTimeout = 15 * time.Second

// Client talks to one cluster. Making one contacts nothing.
type Client struct {
	// API times out each request. Streams does not, for logs and watches.
	API, Streams kubernetes.Interface
	// Context is the kubeconfig context's name, and Namespace its namespace or -n.
	Context, Server, Namespace string

	config *rest.Config
}

// Connect reads the kubeconfig as kubectl does.
func Connect(flags *genericclioptions.ConfigFlags) (*Client, error) {
	loader := flags.ToRawKubeConfigLoader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config, err := loader.ClientConfig()
	// With no configuration at all, kubectl's loader falls back to localhost:8080, which nobody asked for.
	if clientcmd.IsEmptyConfig(err) || err == nil && config.Host == clientcmd.ClusterDefaults.Server && *flags.APIServer == "" && cmp.Or(*flags.Context, raw.CurrentContext) == "" {
		return nil, errors.New("no cluster is configured: pass --kubeconfig or --context, or set KUBECONFIG")
	} else if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	c := &Client{Context: cmp.Or(*flags.Context, raw.CurrentContext, "(none)"), Server: config.Host, config: config}
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, err
	}
	config.QPS, config.Burst, config.WarningHandler = 500, 1000, rest.NoWarnings{}
	streams := rest.CopyConfig(config)
	config.Timeout, streams.Timeout = cmp.Or(config.Timeout, defaultTimeout), 0
	if c.API, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	c.Streams, err = kubernetes.NewForConfig(streams)
	return c, err
}

func (c *Client) String() string { return fmt.Sprintf("context %s (%s)", c.Context, c.Server) }

// Unreachable words a failure that leaves nothing to read.
func (c *Client) Unreachable(err error) error {
	return fmt.Errorf("cannot use the cluster of %s: %w", c, err)
}
