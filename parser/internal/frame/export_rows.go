package frame

import (
	"bytes"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/jsontext"
)

// A query's result may be a table in JSON, whose rows have no keys:
//
//	{"columns":[{"name":"AuditId"},{"name":"Verb"}],"rows":[["a1","get"]]}

// auditColumns returns the names in an array of columns, if one of them shows the rows to be audit entries.
func auditColumns(array []byte) (names [][]byte) {
	if array[0] != '[' {
		return nil
	}
	isAudit := false
	for _, column := range children(array) {
		name := columnName(column)
		if name == nil {
			return nil
		}
		names = append(names, name)
		isAudit = isAudit || slices.Contains(auditKeys, string(name[bytes.LastIndexByte(name, '.')+1:]))
	}
	if !isAudit {
		return nil
	}
	return names
}

// columnName takes a bare name, or an object that has one. It returns nil for anything else.
func columnName(column []byte) []byte {
	if column[0] == '{' {
		for key, value := range children(column) {
			if string(key) == "name" {
				column = value
				break
			}
		}
	}
	if column[0] != '"' || len(column) > maxKey {
		return nil
	}
	return bytes.Trim(column, `"`)
}

// addRows takes the array that follows the columns.
func (s *splitter) addRows(columns [][]byte, rows []byte, depth int) {
	s.sawList = true
	for _, row := range children(rows) {
		if row[0] == '[' && s.wanted(row) {
			s.addValue(rowAsObject(columns, row), depth+1)
		}
	}
}

func rowAsObject(columns [][]byte, row []byte) []byte {
	object := []byte{'{'}
	for _, cell := range children(row) {
		if len(columns) == 0 {
			break
		}
		object = appendMember(object, columns[0], cell)
		columns = columns[1:]
	}
	if jsontext.End(row, 0) == jsontext.Broken {
		return object
	}
	return append(object, '}')
}
