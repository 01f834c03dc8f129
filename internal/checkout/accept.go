package checkout

import (
	"context"
	"maps"
	"slices"
	"strings"

	"benchpub/schemas"
)

// Acceptances returns, by commit, what the messages of some commits accept. The arguments select them, as for git log.
// The trailer counts on any line, since a squashed merge moves it into the middle of the message.
func (g Git) Acceptances(ctx context.Context, revisions ...string) map[string][]schemas.Acceptance {
	args := []string{
		"log", "-z", "--no-show-signature", "--format=%H%n%B",
		"--regexp-ignore-case", "--fixed-strings", "--grep=" + schemas.AcceptTrailer + ":",
	}
	messages, _ := g.Run(ctx, append(append(args, revisions...), "--")...) // without git nothing is accepted
	accepted := map[string][]schemas.Acceptance{}
	for entry := range strings.SplitSeq(messages, "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		subject, _, _ := strings.Cut(message, "\n")
		for line := range strings.Lines(message) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
			if strings.EqualFold(name, schemas.AcceptTrailer) && strings.TrimSpace(value) != "" {
				accepted[commit] = append(accepted[commit], schemas.ParseAcceptance(value, subject))
			}
		}
	}
	return accepted
}

// AcceptedSince returns what the commits from base to HEAD accept.
func (g Git) AcceptedSince(ctx context.Context, base string) (accepted []schemas.Acceptance) {
	byCommit := g.Acceptances(ctx, base+"..HEAD")
	for _, commit := range slices.Sorted(maps.Keys(byCommit)) {
		accepted = append(accepted, byCommit[commit]...)
	}
	return accepted
}
