package patch

import (
	"regexp"
	"strconv"
	"strings"
)

// A template is no YAML until it is rendered, so a file is outlined line by line. This only has to
// find likely places: the proof catches a wrong one. It cannot see a branch that is off, and the
// depths keep edits out of those.

// lineShape is what one line of YAML, or of a template for it, comes to.
type lineShape struct {
	kind lineKind
	// indent is that of its text, or of what its action writes.
	indent int
	// text is the line without its indent, its actions and its end.
	text      string
	hasAction bool
	// depth counts the conditions and loops that are open before it, and lowest is the fewest within it. An else closes one, and opens another.
	depth, lowest int
	// continues says that it starts inside brackets or an action.
	continues bool
	// trimsNext says that it ends in -}}, which eats the next line's indent.
	trimsNext bool
}

type lineKind int

const (
	// lineBlank is a comment too.
	lineBlank lineKind = iota
	// lineControl has only actions that write nothing.
	lineControl
	// lineOutput has only actions, and one of them writes.
	lineOutput
	lineText
)

var (
	action       = regexp.MustCompile(`(?s)\{\{-?\s*(/\*.*?\*/|(?:"(?:\\.|[^"\\])*"|` + "`[^`]*`" + `|.)*?)\s*-?\}\}`)
	opensBlock   = regexp.MustCompile(`^(if|with|range|define|block)\b`)
	writesNoText = regexp.MustCompile(`^(/\*|\$\w*\s*:?=|(end|else|break|continue)\b)`)
	indentCall   = regexp.MustCompile(`\bn?indent\s+(\d+)`)
	// notBracket is quoted text or a comment.
	notBracket = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'[^']*'|(^|\s)#.*`)
)

func (f *file) shapes() []lineShape {
	if f.outline == nil {
		f.outline = outlineOf(f.lines)
	}
	return f.outline
}

// outliner carries what is open from one line to the next.
type outliner struct {
	// actions are those that are not behind the current line yet, as places in text.
	actions         [][]int
	text            string
	depth, brackets int
}

func outlineOf(lines []string) []lineShape {
	o := outliner{text: strings.Join(lines, "")}
	if strings.Contains(o.text, "{{") {
		o.actions = action.FindAllStringSubmatchIndex(o.text, -1)
	}
	shapes := make([]lineShape, len(lines))
	start := 0
	for i, line := range lines {
		shapes[i] = o.shapeOf(start, start+len(line))
		start += len(line)
	}
	return shapes
}

func (o *outliner) shapeOf(start, end int) lineShape {
	line := o.text[start:end]
	shape := lineShape{depth: o.depth, lowest: o.depth, continues: o.brackets > 0}
	margin := len(line) - len(strings.TrimLeft(line, " "))
	shape.indent = margin
	shape.trimsNext = strings.HasSuffix(strings.TrimSpace(line), "-}}")
	shape.text = strings.TrimSpace(o.takeActions(&shape, start, end))
	if shape.text == "" || shape.text[0] == '#' {
		return shape
	}
	shape.kind, shape.indent = lineText, margin
	if strings.ContainsAny(shape.text, "[]{}") {
		bare := notBracket.ReplaceAllString(shape.text, "")
		o.brackets = max(0, o.brackets+strings.Count(bare, "[")+strings.Count(bare, "{")-strings.Count(bare, "]")-strings.Count(bare, "}"))
	}
	if strings.HasPrefix(line, "---") {
		o.brackets, shape.continues = 0, false
	}
	return shape
}

// takeActions notes a line's actions, and returns the rest of it.
func (o *outliner) takeActions(shape *lineShape, start, end int) string {
	var rest strings.Builder
	for len(o.actions) > 0 && o.actions[0][0] < end {
		at := o.actions[0]
		shape.hasAction, shape.kind = true, max(shape.kind, lineControl)
		if at[0] < start {
			shape.continues = true
		} else {
			rest.WriteString(o.text[start:at[0]])
			o.note(shape, o.text[at[2]:at[3]])
		}
		if at[1] > end {
			return rest.String()
		}
		start, o.actions = at[1], o.actions[1:]
	}
	return rest.String() + o.text[start:end]
}

func (o *outliner) note(shape *lineShape, body string) {
	switch {
	case opensBlock.MatchString(body):
		o.depth++
	case body == "end":
		o.depth--
		shape.lowest = min(shape.lowest, o.depth)
	case strings.HasPrefix(body, "else"):
		shape.lowest = min(shape.lowest, o.depth-1)
	case !writesNoText.MatchString(body):
		shape.kind = lineOutput
		if call := indentCall.FindStringSubmatch(body); call != nil {
			shape.indent, _ = strconv.Atoi(call[1]) // They are digits.
		}
	}
}

func (s lineShape) isDash() bool {
	return s.kind == lineText && !s.continues && (s.text == "-" || strings.HasPrefix(s.text, "- "))
}

func (s lineShape) startsDocument() bool {
	return s.kind == lineText && s.indent == 0 && strings.HasPrefix(s.text, "---")
}
