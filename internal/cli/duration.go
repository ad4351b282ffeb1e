package cli

import "time"

// durationFlag tells a duration of zero from one that was not given.
type durationFlag struct {
	time.Duration
	isSet bool
}

func (d *durationFlag) Set(text string) (err error) {
	d.isSet = true
	d.Duration, err = time.ParseDuration(text)
	return err
}

func (d *durationFlag) String() string {
	if !d.isSet {
		return ""
	}
	return d.Duration.String()
}

func (d *durationFlag) Type() string { return "duration" }
