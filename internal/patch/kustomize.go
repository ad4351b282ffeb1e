package patch

import "github.com/rbactriage/rbactriage/internal/manifest"

func (p *patcher) inKustomization(_ *manifest.Kustomization, n need) []attempt {
	return p.extensions(n)
}
