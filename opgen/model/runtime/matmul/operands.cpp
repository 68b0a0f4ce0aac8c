// Where A, B and the bias lie, and the sums that a tile makes of them.
#include <algorithm>

#include "../cube/numbers.h"
#include "object.h"

namespace opgen_model::matmul {

namespace {

constexpr int64_t LONGEST_PITCH = 65535;

// `rows` and `columns` are those of the matrix as it is multiplied.
Plane MatrixPlane(Object& object, Role role, const Matrix& matrix, int64_t rows, int64_t columns)
{
    if (!object.In(role)) {
        return {};
    }
    Plane plane = InputPlane(object, role);
    if (object.In(role)->transposed) {
        std::swap(rows, columns);
    }
    const bool inL1 = plane.at.isLocal && plane.snapshot == nullptr;
    const bool nz = matrix.format == CubeFormat::NZ || (inL1 && matrix.format == CubeFormat::ND);
    plane.strip = nz ? PerBlock(matrix.type) : 0;
    plane.pitch = nz ? RoundUp(rows, FRACTAL) : columns;
    return plane;
}

Panel ReadMatrix(Call call, Object& object, Pipe pipe, Role role, const Plane& plane, Rect rect)
{
    if (plane.strip == 0 && plane.pitch > LONGEST_PITCH && rect.rows > 1 && !object.Config().intrinsicsCheck) {
        Complain("range", call.site,
            Format("%s: the rows of %s are %lld elements apart, and above %lld the config needs intrinsicsCheck",
                call.api, plane.role, Long{plane.pitch}, Long{LONGEST_PITCH}));
    }
    const bool transposed = object.In(role)->transposed;
    Panel panel = Read(call, pipe, plane, transposed ? rect.Transposed() : rect);
    if (transposed) {
        std::swap(panel.rows, panel.columns);
        std::swap(panel.rowStep, panel.columnStep);
        std::swap(panel.rowKnown, panel.columnKnown);
    }
    if (object.hf32 && plane.type == Type::F32) {
        for (float& value : panel.values) {
            value = RoundToHf32(value, object.tiesAway);
        }
    }
    return panel;
}

Panel Filled(int64_t rows, int64_t columns, float value)
{
    return {rows, columns, columns, 1, std::vector<float>(rows * columns, value), std::vector<uint8_t>(rows, true),
        std::vector<uint8_t>(columns, true)};
}

// B keeps two of each four elements along K. Two bits for each tell where it was: the first among the first three
// places, the second among the last three.
Panel ReadSparse(Call call, Object& object, Pipe pipe, const Plane& plane, Rect rect)
{
    const int64_t kept = CeilDiv(rect.rows, 2), indexBytes = CeilDiv(kept, 4);
    const Panel packed = ReadMatrix(call, object, pipe, Role::B, plane, {0, rect.column, kept, rect.columns});
    Plane index = InputPlane(object, Role::INDEX);
    index.strip = 8;
    index.pitch = RoundUp(object.wholeN, FRACTAL);
    std::vector<uint8_t> places(rect.columns * indexBytes), shadow(places.size());
    ReadRaw(call, pipe, index, {rect.column, 0, rect.columns, indexBytes}, places.data(), shadow.data());
    Panel panel = Filled(rect.rows, rect.columns, 0);
    for (int64_t column = 0; column < rect.columns; ++column) {
        panel.columnKnown[column] = packed.columnKnown[column] && AllKnown(&shadow[column * indexBytes], indexBytes);
        for (int64_t i = 0; i < kept; ++i) {
            const int64_t k = i / 2 * 4 + i % 2 + (places[column * indexBytes + i / 4] >> (i % 4 * 2) & 3);
            if (k < rect.rows) {
                panel.values[k * rect.columns + column] += packed.At(i, column);
            }
        }
    }
    return panel;
}

void StartSums(Call call, Object& object, Pipe pipe, const Plane& bias, Rect rect)
{
    std::vector<double> row(rect.columns, 0);
    std::vector<uint8_t> known(rect.columns, true);
    if (object.hasBias) {
        const int64_t size = SizeOf(bias.type);
        std::vector<uint8_t> data(rect.columns * size), shadow(data.size());
        ReadRaw(call, pipe, bias, {0, rect.column, 1, rect.columns}, data.data(), shadow.data());
        for (int64_t i = 0; i < rect.columns; ++i) {
            row[i] = NumberAt(&data[i * size], bias.type);
            known[i] = AllKnown(&shadow[i * size], size);
        }
    }
    object.sums.values.clear();
    object.sums.known.clear();
    for (int64_t i = 0; i < rect.rows; ++i) {
        object.sums.values.insert(object.sums.values.end(), row.begin(), row.end());
        object.sums.known.insert(object.sums.known.end(), known.begin(), known.end());
    }
}

} // namespace

Plane InputPlane(Object& object, Role role)
{
    const std::pair<const char*, Type> kinds[] = {{"A", object.a.type}, {"B", object.b.type},
        {"the bias", object.bias.type}, {"the vector of scales", Type::U64}, {"the index", Type::U8}};
    const auto [name, type] = kinds[static_cast<int>(role)];
    const Input& input = *object.In(role);
    return {name, input.at, type, 0, 0, 0, input.snapshot ? &*input.snapshot : nullptr};
}

Operands OperandsOf(Object& object)
{
    // A matrix in GM is part of the whole one. Elsewhere it is the core's share alone.
    const bool wholeA = object.a.position == Position::GM, wholeB = object.b.position == Position::GM;
    const int64_t depthB = (wholeB ? object.wholeKb : object.k) / (object.b.sparse ? 2 : 1);
    return {
        MatrixPlane(object, Role::A, object.a, wholeA ? object.wholeM : object.m, wholeA ? object.wholeKa : object.k),
        MatrixPlane(object, Role::B, object.b, depthB, wholeB ? object.wholeN : object.n),
        object.hasBias ? InputPlane(object, Role::BIAS) : Plane{}};
}

void Compute(Call call, Object& object, Pipe pipe, const Operands& operands, const Tile& tile, bool accumulate)
{
    const Rect rect = tile.rect;
    if (machine.timed) {
        TimeProduct(call, object, operands, tile);
    }
    if (machine.timeOnly) {
        object.sums.rect = rect;
        return;
    }
    const Rect ofA{rect.row, tile.firstK, rect.rows, tile.k}, ofB{tile.firstK, rect.column, tile.k, rect.columns};
    const Panel a = object.a.format == CubeFormat::SCALAR ? Filled(rect.rows, tile.k, *object.scalarA)
                                                          : ReadMatrix(call, object, pipe, Role::A, operands.a, ofA);
    const Panel b = object.b.sparse ? ReadSparse(call, object, pipe, operands.b, ofB)
                                    : ReadMatrix(call, object, pipe, Role::B, operands.b, ofB);
    if (!accumulate) {
        StartSums(call, object, pipe, operands.bias, rect);
    } else if (object.sums.rect.rows != rect.rows || object.sums.rect.columns != rect.columns) {
        Fault("uninitialised", call.site,
            Format("%s adds to a partial sum of %lld by %lld, and L0C holds none of that shape", call.api,
                Long{rect.rows}, Long{rect.columns}));
    }
    object.sums.rect = rect;
    MultiplyInto(object.sums, a, b, !IsFloat(object.a.type));
}

} // namespace opgen_model::matmul
