package table_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/internal/table"
)

type pet struct {
	Name, Size string
	Foods      []string
}

func (p pet) Check() error {
	return errors.Join(table.Filled(p.Name), table.OneOf(p.Size, "small", "big"))
}

func TestRead(t *testing.T) {
	const header = "name\tsize\tfoods\n"
	for name, c := range map[string]struct{ text, want string }{
		"comments, blank rows and CRLF": {"# pets\n\n" + header + "cat\tsmall\tfish,milk\r\n\nox\tbig\t\n", "[{cat small [fish milk]} {ox big []}]"},
		"no header":                     {"", "reading the header"},
		"other columns":                 {"size\tname\tfoods\n", "the columns are [size name foods]"},
		"a short row":                   {header + "cat\tsmall\n", "line 2: wrong number of fields"},
		"an unknown value":              {header + "\ncat\thuge\t\n", `line 3: "huge" is not one of [small big]`},
		"an empty cell":                 {header + "\tbig\t\n", "line 2: a cell that needs a value is empty"},
	} {
		rows, err := table.Read[pet](c.text)
		if got := fmt.Sprint(rows, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
