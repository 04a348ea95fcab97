// Products of a 3-5-7-3-2 network in all four arrangements, with gaps between rows and columns.
#include <dshade/coopvec.h>
#define FIRST 8u
#define WEIGHTS 124
COOPVEC(Two, float, 2)
COOPVEC(Three, float, 3)
COOPVEC(Five, float, 5)
COOPVEC(Seven, float, 7)
COOPVEC_MATRIX(Five, Three, float, weights)
COOPVEC_MATRIX(Seven, Five, float, weights)
COOPVEC_MATRIX(Three, Seven, float, weights)
COOPVEC_MATRIX(Two, Three, float, weights)
COOPVEC_TRAINING(Five, Three, float, weights, d_weights)
COOPVEC_TRAINING(Seven, Five, float, weights, d_weights)
COOPVEC_TRAINING(Three, Seven, float, weights, d_weights)
COOPVEC_TRAINING(Two, Three, float, weights, d_weights)

float network(Point at)
{
    float x[3] = {at.x, at.y, at.z};
    Five a = coopVecMatMulAdd(Five, coopVecFromArray(Three, x), weights, 32, 112, COOPVEC_ROW_MAJOR, false, 16);
    Seven b = coopVecMatMul(Seven, coopVecTanh(a), weights, 144, COOPVEC_COLUMN_MAJOR, false, 32);
    Three c = coopVecMatMulAdd(Three, coopVecTanh(b), weights, 304, 416, COOPVEC_ROW_MAJOR, true, 16);
    Two y = coopVecMatMulAdd(Two, coopVecTanh(c), weights, 432, 512, COOPVEC_COLUMN_MAJOR, true, 48);
    return y.data[0] - 2.0 * y.data[1];
}

float by_hand(Point at)
{
    float a[5];
    DSHADE_ROLLED for (int i = 0; i < 5; i++)
        a[i] = tanh(weights[28 + i] + dot(at, Point(weights[8 + 4 * i], weights[9 + 4 * i], weights[10 + 4 * i])));
    Point c = Point(weights[104], weights[105], weights[106]);
    DSHADE_ROLLED for (int j = 0; j < 7; j++) {
        float b = 0.0;
        DSHADE_ROLLED for (int k = 0; k < 5; k++) b += weights[36 + 8 * k + j] * a[k];
        c += tanh(b) * Point(weights[76 + 4 * j], weights[77 + 4 * j], weights[78 + 4 * j]);
    }
    return weights[128] + dot(tanh(c), Point(weights[108], weights[109], weights[110])) -
           2.0 * (weights[129] + dot(tanh(c), Point(weights[120], weights[121], weights[122])));
}
