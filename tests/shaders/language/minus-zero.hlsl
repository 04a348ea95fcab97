// The literal keeps its sign, by itself and in a struct of zeros.
// at: 1 1 1 0 0 0 0 0 => 1 1 0 0 0 0 0 0
struct Zeros { float minus, plus; };
float sign_bit(float x) { return float(asuint(x) >> 31); }
float difference(Zeros zeros) { return sign_bit(zeros.minus) - sign_bit(zeros.plus); }

float4 f(float4 a, float4 b)
{
    Zeros zeros = {-0.0, 0.0};
    return a * float4(sign_bit(-0.0), difference(zeros), sign_bit(0.0), 0.0) + b * b;
}
