// The arithmetic: a product in float, blocked so that the compiler keeps it in vector registers.
#include <algorithm>
#include <cstring>

#include "object.h"

namespace opgen_model::matmul {

namespace {

using Lanes = float __attribute__((vector_size(16)));
constexpr int64_t ROWS = 4, COLUMNS = 8;
constexpr int64_t DEPTH = 512; // so many products of int8 add up exactly in a float

// Lays a stretch of K out in groups of `group` rows of A or columns of B, each ordered by K. `at(i, k)` is an element.
template <typename At>
void Pack(std::vector<float>& packed, int64_t count, int64_t group, int64_t depth, At at)
{
    packed.assign(RoundUp(count, group) * depth, 0);
    for (int64_t first = 0; first < count; first += group) {
        const int64_t members = std::min(group, count - first);
        for (int64_t k = 0; k < depth; ++k) {
            for (int64_t i = 0; i < members; ++i) {
                packed[first * depth + k * group + i] = at(first + i, k);
            }
        }
    }
}

void MultiplyGroups(float (&block)[ROWS][COLUMNS], const float* a, const float* b, int64_t depth)
{
    Lanes s0{}, s1{}, s2{}, s3{}, s4{}, s5{}, s6{}, s7{};
    for (int64_t k = 0; k < depth; ++k, a += ROWS, b += COLUMNS) {
        Lanes left, right;
        std::memcpy(&left, b, sizeof(left));
        std::memcpy(&right, b + COLUMNS / 2, sizeof(right));
        s0 += left * a[0], s1 += right * a[0];
        s2 += left * a[1], s3 += right * a[1];
        s4 += left * a[2], s5 += right * a[2];
        s6 += left * a[3], s7 += right * a[3];
    }
    const Lanes sums[] = {s0, s1, s2, s3, s4, s5, s6, s7};
    std::memcpy(block, sums, sizeof(block));
}

} // namespace

void MultiplyInto(Sums& sums, const Panel& a, const Panel& b, bool integers)
{
    const int64_t m = a.rows, n = b.columns;
    std::vector<float> rows, columns;
    for (int64_t firstK = 0; firstK < a.columns; firstK += DEPTH) {
        const int64_t depth = std::min(DEPTH, a.columns - firstK);
        Pack(rows, m, ROWS, depth, [&](int64_t row, int64_t k) { return a.At(row, firstK + k); });
        Pack(columns, n, COLUMNS, depth, [&](int64_t column, int64_t k) { return b.At(firstK + k, column); });
        for (int64_t column = 0; column < n; column += COLUMNS) {
            for (int64_t row = 0; row < m; row += ROWS) {
                float block[ROWS][COLUMNS];
                MultiplyGroups(block, &rows[row * depth], &columns[column * depth], depth);
                for (int64_t i = 0; i < std::min(ROWS, m - row); ++i) {
                    double* sum = &sums.values[(row + i) * n + column];
                    for (int64_t j = 0; j < std::min(COLUMNS, n - column); ++j) {
                        sum[j] = integers ? sum[j] + block[i][j] : static_cast<float>(sum[j]) + block[i][j];
                    }
                }
            }
        }
    }
    for (int64_t row = 0; row < m; ++row) {
        for (int64_t column = 0; column < n; ++column) {
            sums.known[row * n + column] &= a.rowKnown[row] & b.columnKnown[column];
        }
    }
}

} // namespace opgen_model::matmul
