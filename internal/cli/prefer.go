package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// preferFlag is the value of --prefer.
type preferFlag struct{ variants *[]suggest.Variant }

func variantNames() []string {
	var names []string
	for _, variant := range suggest.Variants() {
		names = append(names, string(variant))
	}
	return names
}

func (f preferFlag) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		if !slices.Contains(variantNames(), name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(variantNames(), ", "))
		}
		*f.variants = append(*f.variants, suggest.Variant(name))
	}
	return nil
}

func (preferFlag) String() string { return "" }

func (preferFlag) Type() string { return "variants" }
