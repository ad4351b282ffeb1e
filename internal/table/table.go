// Package table reads the tab-separated tables that are compiled into the program.
//
// The first row names the columns, after the fields of the row's struct and in their order.
// A slice field is a comma-separated list. Blank lines and lines that start with # are passed over.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Row is a struct of strings and string slices that can tell whether its values make sense.
type Row interface{ Check() error }

// Lazy reads a table on first use. A damaged one is a fault of the build, which the test that loads it reports.
func Lazy[R Row](name, text string) func() []R {
	return sync.OnceValue(func() []R {
		rows, err := Read[R](text)
		if err != nil {
			panic(name + ": " + err.Error())
		}
		return rows
	})
}

// Read returns a table's rows, or an error that names the line at fault.
func Read[R Row](text string) ([]R, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.Comment, reader.LazyQuotes = '\t', '#', true
	header, err := reader.Read()
	if err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	if want := columnsOf[R](); !slices.EqualFunc(header, want, strings.EqualFold) {
		return nil, fmt.Errorf("the columns are %v, not %v", header, want)
	}
	var rows []R
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		row := rowOf[R](cells)
		if err := row.Check(); err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		rows = append(rows, row)
	}
}

func columnsOf[R Row]() []string {
	var names []string
	for field := range reflect.TypeFor[R]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

func rowOf[R Row](cells []string) R {
	var row R
	for i, cell := range cells {
		field := reflect.ValueOf(&row).Elem().Field(i)
		if field.Kind() == reflect.String {
			field.SetString(cell)
		} else if cell != "" {
			field.Set(reflect.ValueOf(strings.Split(cell, ",")))
		}
	}
	return row
}

// OneOf checks a cell whose values are a closed set.
func OneOf[T comparable](value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%q is not one of %v", fmt.Sprint(value), allowed)
	}
	return nil
}

// Filled checks cells that may not be empty.
func Filled(cells ...string) error {
	if slices.Contains(cells, "") {
		return errors.New("a cell that needs a value is empty")
	}
	return nil
}
