// A header cannot move the counter out of its function, so a forward derivative calls that function as it is.
// flags: --fwd f --only-derivatives
// contains: next()
// lacks: taken
uint next() { static uint taken = 0; return taken++; }
float f(float x) { return x * x * next(); }
