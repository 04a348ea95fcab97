// flags: --fwd masking --bwd masking
float masking(float cosine, float alpha)
{
    float root = sqrt(alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine);
    return 1.0 / (cosine + root);
}

// Forward derivative of masking (straight-line.hlsl:2).
float masking_fwd(float cosine, float d_cosine, float alpha, float d_alpha, out float d_result)
{
    float alpha_squared = alpha * alpha;
    float d_alpha_squared = 2.0 * d_alpha * alpha;
    float product = (1.0 - alpha_squared) * cosine;
    float d_radicand = d_alpha_squared + (2.0 * d_cosine * product - d_alpha_squared * cosine * cosine);
    float root = sqrt(alpha_squared + product * cosine);
    float d_root = d_radicand * (root > 0.0 ? 0.5 / root : 0.0);
    float result = 1.0 / (cosine + root);
    d_result = abs(result) < 1.1754944e-38 ? 0.0 : -(d_cosine + d_root) * result * result;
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
    float alpha_squared = alpha * alpha;
    float product = (1.0 - alpha_squared) * cosine;
    float root = sqrt(alpha_squared + product * cosine);
    float result = 1.0 / (cosine + root);

    // Backward sweep.
    float d_root = -d_result * result * result;
    d_cosine += d_root;
    float d_radicand = d_root * (root > 0.0 ? 0.5 / root : 0.0);
    d_cosine += 2.0 * d_radicand * capped(product);
    d_alpha += (d_radicand - d_radicand * cosine * cosine) * 2.0 * alpha;
    return result;
}
