#version 450
// Slopes that fit a half, though a square, a cube or a constant on the way to them does not. b.w picks the function,
// and b.x scales it.
// at: 300 400 0 0 1 0 0 0 => 0.6 0.8 0 0 0 0 0 0
// at: 0.00018310546875 0.000244140625 0 0 1 0 0 0 => 0.6 0.8 0 0 0 0 0 0
// at: 512 0 0 0 512 0 0 1 => 0 1 1 0 0 0 0 0
// at: 300 400 0 0 1000 0 0 2 => 1.6 -1.2 0 0 0 0 0 0
// at: 1024 2048 0 0 1024 0 0 3 => 1 0.5 0 0 0 0 0 0
// at: 0.015625 0 0 0 1 0 0 4 => 0 64 64 0 0 0 0 0
// at: 0.001953125 0 0 0 1 0 0 5 => 195.3125 0 0 0 0 0 0 0
// at: 4.5 0 0 0 1000 0 0 6 => 0.4935174 0 0 0 0 0 0 0
// at: 1000 -1000 0 0 1 0 0 7 => 1 0 0 0 0 0 0 0
// at: -8 0 0 0 1000 0 0 8 => 0.3352377 0 0 0 0 0 0 0
// tolerance: 1e-2
#extension GL_EXT_shader_explicit_arithmetic_types : require

f16vec3 gelu(f16vec3 x) { return 0.5hf * x * (1.0hf + tanh(0.8hf * (x + 0.0447hf * (x * x * x)))); }

vec3 picked(int pick, f16vec3 v)
{
    switch (pick) {
    case 0: return vec3(length(v), 0.0, 0.0);
    case 1: return vec3(normalize(v));
    case 2: return vec3(atan(v.x, v.y), 0.0, 0.0);
    case 3: return vec3(asinh(v.x), acosh(v.y), 0.0);
    case 4: return vec3(v * pow(dot(v, v), -0.5hf));
    case 5: return vec3(dot(v, v) * 50000.0hf, 0.0, 0.0);
    case 6: return vec3(tanh(v.x), 0.0, 0.0);
    case 7: return vec3(gelu(v).xy, 0.0);
    default: return vec3(1.0hf / (1.0hf + exp(-v.x)), 0.0, 0.0);
    }
}

vec4 f(vec4 a, vec4 b) { return vec4(detach(b.x) * picked(int(b.w), f16vec3(a.xyz)), b.y * b.z); }
