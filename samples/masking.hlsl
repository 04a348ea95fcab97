float masking(float cosine, float alpha)
{
    float root = sqrt(alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine);
    return 1.0 / (cosine + root);
}
