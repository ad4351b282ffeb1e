package patch

func (p *patcher) markerAttempts(need) []attempt { return nil }
