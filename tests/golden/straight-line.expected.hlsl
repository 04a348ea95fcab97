// flags: --fwd masking --bwd masking
float masking(float cosine, float alpha)
{
    float root = sqrt(alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine);
    return 1.0 / (cosine + root);
}

// The slope of sqrt where it gives `root`, and 0 at 0.
float sqrt_slope(float root)
{
    return root > 0.0 ? 0.5 / root : 0.0;
}

// 0 where the slope has vanished, even if a derivative that it multiplies has overflowed.
float unless_flat(float slope, float product)
{
    return abs(slope) < 1.1754944e-38 ? 0.0 : product;
}

// Forward derivative of masking (straight-line.hlsl:2).
float masking_fwd(float cosine, float d_cosine, float alpha, float d_alpha, out float d_result)
{
    float root = sqrt(alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine);
    float d_root = (2.0 * d_alpha * alpha
        + (2.0 * d_cosine * ((1.0 - alpha * alpha) * cosine) - 2.0 * d_alpha * alpha * cosine * cosine))
        * sqrt_slope(root);
    float result = 1.0 / (cosine + root);
    d_result = unless_flat(result, -(d_cosine + d_root) * result * result);
    return result;
}

// 0 times this is 0, even if the factor has overflowed.
float capped(float factor)
{
    return clamp(factor, -3.4028235e38, 3.4028235e38);
}

// Backward derivative of masking (straight-line.hlsl:2).
float masking_bwd(float cosine, inout float d_cosine, float alpha, inout float d_alpha, float d_result)
{
    float root = sqrt(alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine);
    float result = 1.0 / (cosine + root);

    // Backward sweep.
    // return 1.0 / (cosine + root);
    float d_root = -d_result * result * result;
    d_cosine -= d_result * result * result;

    // root = sqrt(alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine);
    float d_root_radicand = d_root * sqrt_slope(root);
    d_alpha += 2.0 * (d_root_radicand - d_root_radicand * cosine * cosine) * alpha;
    d_cosine += 2.0 * d_root_radicand * capped((1.0 - alpha * alpha) * cosine);
    return result;
}
