// A table in which each cell depends on its neighbours, read back at a place chosen at run time.
// also: glsl
float4 f(float4 a, float4 b)
{
    float table[4][5];
    for (int i = 0; i < 4; i++) {
        table[i][0] = a[i];
        for (int j = 1; j < 5; j++) {
            float above = b[j - 1];
            if (i > 0)
                above = table[i - 1][j];
            table[i][j] = 0.5 * (above + table[i][j - 1]) + 0.2 * above * a[i];
        }
    }
    return float4(table[3][4], table[int(4.0 * a.x)][int(5.0 * b.x)], table[1][2] * table[2][1], table[0][4]);
}
