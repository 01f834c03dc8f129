package table

import (
	"cmp"
	"strconv"
	"strings"

	"benchpub/schemas"
)

// outcomeColumn says of each row whether its figures are those of a success.
type outcomeColumn struct {
	index int
	// read gives no status for a success.
	read func(cell string) schemas.Status
}

// outcomeOf knows the headings of such columns, and is nil for any other. Under some a
// number is no outcome: numbers is roleValue if it was measured, and roleParam if it was set.
func outcomeOf(heading string) (read func(cell string) schemas.Status, numbers role) {
	failsIf := func(failed func(string) bool) func(string) schemas.Status {
		return func(cell string) schemas.Status {
			if failed(cell) {
				return schemas.StatusFailed
			}
			return ""
		}
	}
	isMessage := func(cell string) bool {
		return !isFigure(cell) && !isOneOf(cell, "- none null nil nan na n/a false no")
	}
	switch heading {
	case "status", "outcome", "status_code", "http_status", "http_code", "response_code":
		return statedStatus, roleUnknown
	case "exit", "exit_code", "exitcode", "exit_status", "return_code", "returncode":
		return failsIf(func(cell string) bool { return strings.Trim(cell, "0.") != "" }), roleUnknown
	case "success", "succeeded", "ok", "passed":
		return failsIf(func(cell string) bool { return isOneOf(cell, "false no 0 fail failed") }), roleUnknown
	case "error_occurred", "timed_out":
		return failsIf(func(cell string) bool { return isOneOf(cell, "true yes 1") }), roleUnknown
	case "failed", "error", "exception":
		return failsIf(isMessage), roleValue
	case "timeout":
		return failsIf(isMessage), roleParam
	}
	return nil, roleUnknown
}

// statedStatus reads a word, an exit code or an HTTP status. One that is not known cannot be taken for a success.
func statedStatus(cell string) schemas.Status {
	code, err := strconv.Atoi(cell)
	status, _ := readStatus(cell)
	switch {
	case isOneOf(cell, "ok pass passed success successful succeeded done complete completed finished true - none"),
		err == nil && (code == 0 || code/100 == 2 || code/100 == 3):
		return ""
	case err == nil && code >= 400, isOneOf(cell, "false"):
		return schemas.StatusFailed
	}
	return cmp.Or(status, schemas.StatusInvalid)
}

// outcome gives the status that a row states for all its figures, if it is not a success.
func (r *reader) outcome(row []string) (status schemas.Status, reason string) {
	for _, column := range r.outcomes {
		cell := Text(row, column.index)
		if cell == "" {
			continue
		}
		if status := column.read(cell); status != "" {
			return status, cmp.Or(r.text(row, roleReason), r.header[column.index]+": "+cell)
		}
	}
	return "", ""
}

// readStatus reads a cell that says why there is no figure, such as "TIMEOUT" or "failed: no memory".
func readStatus(cell string) (status schemas.Status, reason string) {
	word, reason, _ := strings.Cut(cell, ":")
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "failed", "fail", "failure", "error", "err", "crash", "crashed", "killed", "aborted", "oom", "dnf":
		status = schemas.StatusFailed
	case "timeout", "timed out", "timed_out":
		status = schemas.StatusTimeout
	case "skipped", "skip", "ignored", "n/a", "-", "–", "—":
		status = schemas.StatusSkipped
	case "unsupported":
		status = schemas.StatusUnsupported
	case "invalid", "na", "#n/a", "none": // what R, spreadsheets and Python write for a value that went missing
		status = schemas.StatusInvalid
	}
	return status, strings.TrimSpace(reason)
}

func isOneOf(cell, words string) bool {
	for word := range strings.SplitSeq(words, " ") {
		if len(word) == len(cell) && strings.EqualFold(word, cell) {
			return true
		}
	}
	return false
}
