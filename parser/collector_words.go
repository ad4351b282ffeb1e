package parser

import (
	"slices"
	"strings"
	"unicode"
)

const digits = "0123456789"

func hasDigit(s string) bool { return strings.ContainsAny(s, digits) }

// hasFreeReason reports whether a policy's author wrote the reason, so that nothing else tells two of their rules apart.
func (d *Denial) hasFreeReason() bool {
	return d.Kind == KindWebhook || d.Kind == KindAdmissionPolicy || d.Kind == KindOther
}

var (
	// Gatekeeper puts the constraint's name before each violation, and benchmarks number their rules: [cis-5.2.1], cis-5-2-1
	constraintName = pattern(`^(?:\[[a-z][a-z0-9.-]*\]|[a-z]+(?:-\d{1,2}){2,}[:,]?)$`)
	apiVersion     = pattern(`^v\d+(?:(?:alpha|beta)\d+)?$`)
	// Kubernetes' own domain, unless it begins a label or an image: networking.k8s.io/v1
	ownDomain = pattern(`k8s\.io(?:$|[^/]|/v\d\w*)`)
	// A counter or a time, or digits scattered as in a random ID.
	randomDigits = pattern(`\d{3}|\d\D+\d`)
)

var typeNames = []string{"int32", "int64", "float64", "base64", "utf8"}

// namesIn takes a word with a digit, and returns its parts that stay the same between retries.
// It returns none unless a digit belongs to a name, as in k8s-app or s3.
func namesIn(word string) []string {
	parts := strings.FieldsFunc(ownDomain().ReplaceAllString(word, " "), isSeparator)
	if constraintName().MatchString(word) && !slices.ContainsFunc(parts, isGenerated) {
		return parts
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return isFigure(part) || isGenerated(part) })
	if !slices.ContainsFunc(parts, hasDigit) {
		return nil
	}
	return parts
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// isFigure recognises 500m, 2Gi and v1, and the types that give a figure's size.
func isFigure(part string) bool {
	return hasDigit(part[:1]) || apiVersion().MatchString(part) || slices.Contains(typeNames, part)
}

func isGenerated(part string) bool {
	const uuidPiece = 4
	isHex := len(part) >= uuidPiece && strings.Trim(part, digits+"abcdef") == ""
	if isHex || generatedSuffix(part, false) {
		return true
	}
	return randomDigits().MatchString(strings.TrimPrefix(strings.ToLower(part), "k8s"))
}
