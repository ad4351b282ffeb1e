package manifest

import "go.yaml.in/yaml/v3"

const (
	// maxAliasNodes bounds what YAML aliases may add, since a few lines can expand to billions of nodes.
	maxAliasNodes = 1_000_000
	// tooManyNodes is where counting stops, so that no count overflows.
	tooManyNodes = maxAliasNodes + 1
)

// anchorSizes remembers the expanded size of each anchor, so that counting does not expand it.
type anchorSizes map[*yaml.Node]int

// addedTo counts the nodes under node that come from aliases.
func (sizes anchorSizes) addedTo(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		return sizes.ofAnchor(node.Alias)
	}
	total := 0
	for _, child := range node.Content {
		total = min(total+sizes.addedTo(child), tooManyNodes)
	}
	return total
}

func (sizes anchorSizes) ofAnchor(anchor *yaml.Node) int {
	if _, known := sizes[anchor]; !known {
		sizes[anchor] = tooManyNodes // Stands if the anchor contains itself.
		sizes[anchor] = sizes.expanded(anchor)
	}
	return sizes[anchor]
}

// expanded counts node and all under it.
func (sizes anchorSizes) expanded(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		return sizes.ofAnchor(node.Alias)
	}
	total := 1
	for _, child := range node.Content {
		total = min(total+sizes.expanded(child), tooManyNodes)
	}
	return total
}
