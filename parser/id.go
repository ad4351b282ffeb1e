package parser

// FindingID returns the ID of the finding that a denial belongs to.
func FindingID(d *Denial) string {
	id, _ := new(Collector).Add(*d)
	return id
}
