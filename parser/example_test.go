package parser_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/rbactriage/rbactriage/parser"
)

func ExampleParse() {
	for _, f := range parser.Parse(`err="jobs.batch is forbidden: User \"ci\" cannot list resource \"jobs\" in API group \"batch\" in the namespace \"etl\""`) {
		fmt.Println(f.Kind, f.User, f.Verb, f.Group, f.Resource, f.Namespace)
	}
	// Output: rbac ci list batch jobs etl
}

func ExampleScanner() {
	logs := strings.NewReader(strings.Repeat("all is well\n"+`forbidden: User "mon" cannot get path "/metrics"`+"\n", 3))

	var found parser.Collector
	scanner := parser.NewScanner(func(d parser.Denial) { found.Add(d) })
	if _, err := io.Copy(scanner, logs); err != nil {
		log.Fatal(err)
	}
	if err := scanner.Close(); err != nil {
		log.Print(err) // A limit was passed. What was read still stands.
	}
	f := found.Findings()[0]
	fmt.Printf("%s, %d times, first on line %d\n", f.Path, f.Count, f.Line)
	// Output: /metrics, 3 times, first on line 2
}
