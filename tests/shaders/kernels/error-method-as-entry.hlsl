// A method is no entry point, whatever its attributes.
// flags: --validate
// exit: 1
// stderr: has no compute entry point
struct Counter
{
    float count;
    [numthreads(1, 1, 1)] void main() { count += 1.0; }
};
