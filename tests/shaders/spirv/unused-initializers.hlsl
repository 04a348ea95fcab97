// A global that nothing uses is initialized all the same. One whose initializer can change nothing is not read.
// route: only
// expect: 2 13 7 1
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

static int count = 0;
int next() { return ++count; }
float mark() { results[2] = 7.0; return 0.0; }
float chatter() { static int calls = 0; calls++; return 1.0; }

static int first = next();
static int second = next();
static int third = (count += 11);
static float marked = mark();
static float unread = chatter();

[numthreads(1, 1, 1)]
void main()
{
    results[0] = second;
    results[1] = count;
    results[3] = countbits(numbers[1] > 0.0);
}
