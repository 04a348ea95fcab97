float falloff(float reach)
{
    if (reach >= 1.0) return 0.0;
    return 1.0 - reach * reach;
}

float glow(float range, float radius, float power)
{
    float reach = range / radius;
    return power * falloff(reach);
}
