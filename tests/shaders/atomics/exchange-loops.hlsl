// Four ways to spell a sum of floats, beside a count of integers in the same buffer.
// groups: 2
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWByteAddressBuffer y;
[DerivativeOf(y)] [[vk::binding(3)]] RWByteAddressBuffer d_y;
void add_from_zero(uint at, float amount)
{
    uint guess = 0, sum = asuint(amount), seen;
    while (true) {
        y.InterlockedCompareExchange(at, guess, sum, seen);
        if (seen == guess)
            break;
        guess = seen;
        sum = asuint(amount + asfloat(seen));
    }
}
void subtract(uint at, float amount)
{
    uint guess, seen = y.Load(at);
    do
        y.InterlockedCompareExchange(at, guess = seen, asuint(asfloat(seen) - amount), seen);
    while (seen != guess);
}
void add_square(uint at, float root)
{
    bool is_done = false;
    while (!is_done) {
        uint guess = y.Load(at), seen;
        y.InterlockedCompareExchange(at, guess, asuint(asfloat(guess) + root * root), seen);
        is_done = guess == seen;
    }
}
void add_after_one_try(uint at, float amount)
{
    uint guess = 0, seen;
    y.InterlockedCompareExchange(at, guess, asuint(amount), seen);
    while (seen != guess) {
        guess = seen;
        y.InterlockedCompareExchange(at, guess, asuint(asfloat(guess) + amount), seen);
    }
}
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    add_from_zero(4 * (id.x / 3), sin(x[id.x]));
    subtract(4 * (id.x % 5), x[id.x] * x[id.x + 32]);
    for (uint k = 0; k < 2; k++)
        add_square(64 + 4 * (id.x / 2 + k), x[id.x + 64 + k]);
    add_after_one_try(160 + 4 * (id.x % 7), exp(x[id.x + 128]));
    if (id.x == 0)
        y.InterlockedAdd(400, 1);
}
