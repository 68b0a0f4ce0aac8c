// Library routines of one operand, with the scratch space that each needs for float and for half: that many repeats
// at the least, and that many times its input to run at full speed. The last figure is how many of them float spares
// where it may overwrite its source. The host and the kernel both go by this table.
#pragma once

#define OPGEN_ROUTINES(ROW) \
    ROW(Sin, SIN, 3, 8, 1) \
    ROW(Cos, COS, 3, 8, 1) \
    ROW(Tan, TAN, 4, 10, 0) \
    ROW(Asin, ASIN, 2, 6, 0) \
    ROW(Acos, ACOS, 2, 6, 0) \
    ROW(Atan, ATAN, 5, 12, 0) \
    ROW(Sinh, SINH, 1, 4, 0) \
    ROW(Cosh, COSH, 2, 6, 0) \
    ROW(Tanh, TANH, 1, 4, 0) \
    ROW(Asinh, ASINH, 3, 3, 0) \
    ROW(Acosh, ACOSH, 1, 2, 0) \
    ROW(Atanh, ATANH, 1, 4, 0) \
    ROW(Erf, ERF, 3, 8, 0) \
    ROW(Erfc, ERFC, 7, 16, 0) \
    ROW(Floor, FLOOR, 0, 2, 0) \
    ROW(Ceil, CEIL, 1, 2, 0) \
    ROW(Trunc, TRUNC, 1, 2, 0) \
    ROW(Frac, FRAC, 0, 4, 0) \
    ROW(Sign, SIGN, 3, 3, 0) \
    ROW(Sigmoid, SIGMOID, 1, 1, 0)
