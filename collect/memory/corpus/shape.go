package corpus

import (
	"fmt"
	"strconv"
	"strings"

	"benchpub/internal/suggest"
)

// Shape counts the places of a whole palace. Each level is dealt evenly over the one above.
type Shape struct {
	Name                           string
	Wings, Rooms, Closets, Drawers int
}

// The limits on a chosen structure. The least leaves room for every type of
// question; halls grow with the square of a wing's rooms.
const (
	minDrawers      = 60
	maxDrawers      = 1_000_000
	maxRoomsPerWing = 100
	maxRooms        = 2_000
)

func scales() []Shape {
	return []Shape{
		{"tiny", 2, 5, 10, 100},
		{"small", 5, 20, 60, 1_000},
		{"medium", 10, 50, 250, 10_000},
		{"large", 20, 100, 1_000, 100_000},
	}
}

// ScaleNames lists the standard scales, smallest first.
func ScaleNames() []string {
	var names []string
	for _, scale := range scales() {
		names = append(names, scale.Name)
	}
	return names
}

// Scale finds a standard scale by name.
func Scale(name string) (Shape, error) {
	for _, scale := range scales() {
		if scale.Name == name {
			return scale, nil
		}
	}
	return Shape{}, suggest.Unknown("scale", name, ScaleNames())
}

// Structure reads a shape such as 3x4x2x10: wings, rooms in a wing, closets in a room and drawers in a closet.
func Structure(text string) (Shape, error) {
	parts := strings.Split(strings.ToLower(text), "x")
	var totals [4]int
	total := 1
	for i, part := range parts {
		count, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || count < 1 || len(parts) != len(totals) {
			return Shape{}, fmt.Errorf("structure %q is not WINGSxROOMSxCLOSETSxDRAWERS: give four positive numbers, such as 3x4x2x10", text)
		}
		if count > maxDrawers/total {
			return Shape{}, fmt.Errorf("structure %q has more than the limit of %d drawers", text, maxDrawers)
		}
		total *= count
		totals[i] = total
	}
	shape := Shape{text, totals[0], totals[1], totals[2], totals[3]}
	switch {
	case shape.Drawers < minDrawers:
		return Shape{}, fmt.Errorf("structure %q has %d drawers: at least %d are needed to ask every type of question",
			text, shape.Drawers, minDrawers)
	case shape.Rooms > maxRooms || shape.Rooms/shape.Wings > maxRoomsPerWing:
		return Shape{}, fmt.Errorf("structure %q has more than the limit of %d rooms, or of %d in a wing", text, maxRooms, maxRoomsPerWing)
	}
	return shape, nil
}

// The place that holds each drawer, closet and room.
func (s Shape) closetOf(drawer int) int { return drawer * s.Closets / s.Drawers }
func (s Shape) roomOf(closet int) int   { return closet * s.Rooms / s.Closets }
func (s Shape) wingOf(room int) int     { return room * s.Wings / s.Rooms }
