package store

import "path/filepath"

// OpenRuns opens the release's own copies of its runs, without their records.
func (r *Release) OpenRuns() ([]*Run, error) {
	runs := make([]*Run, len(r.Runs))
	for i, listed := range r.Runs {
		var err error
		if runs[i], err = Open(filepath.Join(r.Dir, listed.Records)); err != nil {
			return nil, err
		}
	}
	return runs, nil
}
