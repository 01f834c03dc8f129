// Package live tests the built binary against real engines and a real browser: make test-live.
//
// Tests that keep one core busy and plant only gross slowdowns run in parallel. The others have the machine to themselves.
package live
