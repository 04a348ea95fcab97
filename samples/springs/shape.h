// For both the host and the shaders. The body is a grid of masses, each tied by springs to its eight neighbours.
#define COLUMNS 6
#define ROWS 3
#define MASSES (COLUMNS * ROWS)
#define SPACING 0.04
#define TICKS 400
// How far to the right the body should be after the last tick.
#define GOAL 0.5
// The springs from a mass to its right, upper left, upper and upper right neighbours have three controls each.
#define CONTROLS (12 * MASSES)
