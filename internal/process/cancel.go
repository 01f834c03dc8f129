package process

import "context"

// KillOnCancel kills the group's members if ctx ends. Disarm waits for that, since a kill that is still under way
// would also end the next member.
func (g *Group) KillOnCancel(ctx context.Context) (disarm func()) {
	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		g.Kill()
		close(killed)
	})
	return func() {
		if !stop() {
			<-killed
		}
	}
}
