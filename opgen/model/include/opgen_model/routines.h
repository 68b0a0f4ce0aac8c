// Library routines of one operand, with the scratch space that each needs for float and for half: that many repeats
// at the least, and that many times its input to run at full speed. The host and the kernel both go by this table.
#pragma once

#define OPGEN_ROUTINES(ROW) \
    ROW(Sin, SIN, 3, 8) \
    ROW(Cos, COS, 3, 8) \
    ROW(Tan, TAN, 4, 10) \
    ROW(Asin, ASIN, 2, 6) \
    ROW(Acos, ACOS, 2, 6) \
    ROW(Atan, ATAN, 5, 12) \
    ROW(Sinh, SINH, 1, 4) \
    ROW(Cosh, COSH, 2, 6) \
    ROW(Tanh, TANH, 1, 4) \
    ROW(Asinh, ASINH, 3, 3) \
    ROW(Acosh, ACOSH, 1, 2) \
    ROW(Atanh, ATANH, 1, 4) \
    ROW(Erf, ERF, 3, 8) \
    ROW(Erfc, ERFC, 7, 16) \
    ROW(Floor, FLOOR, 0, 2) \
    ROW(Ceil, CEIL, 1, 2) \
    ROW(Trunc, TRUNC, 1, 2) \
    ROW(Frac, FRAC, 0, 4) \
    ROW(Sign, SIGN, 3, 3) \
    ROW(Sigmoid, SIGMOID, 1, 1)
