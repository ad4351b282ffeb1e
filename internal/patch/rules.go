package patch

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/suggest"
)

// extendRoles puts each role's rules into the role that it extends, and returns the objects that are still needed.
// In objects, each role is followed by its binding.
func (set fileSet) extendRoles(objects []suggest.Object) (remaining []suggest.Object) {
	for i := 0; i < len(objects); i++ {
		object := objects[i]
		extended := false
		if object.Extends.File != "" {
			extended = set.open(object.Extends.File).addRules(object)
		}
		if extended {
			i++ // The role is bound already, so its binding is not needed.
		} else {
			remaining = append(remaining, object)
		}
	}
	return remaining
}

// addRules inserts a role's rules into the role that it extends. It reports false if that cannot be done by adding whole lines.
func (f *file) addRules(role suggest.Object) bool {
	if !f.editable {
		return false
	}
	rules := f.rulesAt(role.Extends.Line)
	if !isOwnBlockList(rules) {
		return false
	}
	first, last := rules.Content[0], rules.Content[len(rules.Content)-1]
	dash := f.lines[first.Line-1][:first.Column-1]
	if strings.TrimSpace(dash) != "-" {
		return false
	}
	at := f.endOfItem(last.Line, strings.IndexByte(dash, '-'))
	if at == len(f.lines) && !f.endsInNewline() {
		at = first.Line - 1 // Adding to the end would change the last line.
	}
	f.insert(at, report.RuleItems(role.Rules, dash))
	return true
}

// isOwnBlockList recognises a list with a dash for each item. One with an anchor may be another role's too.
func isOwnBlockList(node *yaml.Node) bool {
	if node == nil || node.Kind != yaml.SequenceNode {
		return false
	}
	return node.Style != yaml.FlowStyle && node.Anchor == "" && len(node.Content) > 0
}

// endOfItem returns the number of a list item's last line. It ends before the next line that is indented no further than its dash.
func (f *file) endOfItem(firstLine, dashColumn int) int {
	lastLine := firstLine
	for i := firstLine; i < len(f.lines); i++ {
		content := strings.TrimLeft(f.lines[i], " ")
		if strings.TrimSpace(content) == "" || content[0] == '#' {
			continue
		}
		indent := len(f.lines[i]) - len(content)
		closesBracket := content[0] == ']' || content[0] == '}'
		if indent <= dashColumn && !closesBracket {
			break
		}
		lastLine = i + 1
	}
	return lastLine
}

// rulesAt finds the rules of the object that starts on a line, or returns nil.
func (f *file) rulesAt(line int) *yaml.Node {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(f.lines, "")))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return nil
		}
		if rules := findRules(&document, line); rules != nil {
			return rules
		}
	}
}

func findRules(node *yaml.Node, line int) *yaml.Node {
	// An object with an anchor may be merged into another.
	isObject := node.Kind == yaml.MappingNode && node.Line == line && node.Anchor == ""
	for i, child := range node.Content {
		isKey := i%2 == 0
		if isObject && isKey && child.Value == "rules" {
			return node.Content[i+1]
		}
		if rules := findRules(child, line); rules != nil {
			return rules
		}
	}
	return nil
}
