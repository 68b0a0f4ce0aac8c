// Matmul by its meaning: a call reads the parts of A and B that it needs, multiplies them and writes C, at once.
// The L1 and L0 buffers between are not modelled.
#pragma once

#include <optional>

#include "../kernel/launch.h"
#include "../kernel/numbers.h"
#include "opgen_model/matmul/abi.h"

namespace opgen_model::matmul {

constexpr int64_t FRACTAL = 16;
constexpr const char* MISUSE = "matmul";

// The elements in 32 bytes.
inline int64_t PerBlock(Type type) { return 8 * BLOCK / BitsOf(type); }

struct Rect {
    int64_t row, column, rows, columns;
    Rect Transposed() const { return {column, row, columns, rows}; }
};

// A UB tensor as it was when it was handed over.
struct Snapshot {
    std::vector<uint8_t> data, shadow;
};

// A matrix in memory. Numbers count elements.
struct Plane {
    const char* role;
    Place at;
    Type type;
    int64_t offset = 0;
    int64_t pitch = 0; // from row to row; in NZ, the rows of a strip
    int64_t strip = 0; // the width of one in NZ, else 0
    const Snapshot* snapshot = nullptr;
    bool padded = false; // as ND_ALIGN
};

// Part of an input, with the rows and columns that are free of poison.
struct Panel {
    int64_t rows = 0, columns = 0, rowStep = 0, columnStep = 1;
    std::vector<float> values;
    std::vector<uint8_t> rowKnown, columnKnown;
    float At(int64_t row, int64_t column) const { return values[row * rowStep + column * columnStep]; }
};

// Part of the product. A double holds a float or an int32 exactly.
struct Sums {
    Rect rect{};
    std::vector<double> values;
    std::vector<uint8_t> known;
};

struct Input {
    Place at;
    bool transposed = false;
    std::optional<Snapshot> snapshot;
};

struct Tile {
    Rect rect;
    int64_t firstK, k;
    bool skipped; // by a triangular policy
};

struct Object : Signature {
    const MatmulConfig& Config() const { return fixed.cfg; }
    std::optional<Input>& In(Role role) { return inputs[static_cast<int>(role)]; }

    bool registered = false, initialised = false;
    TCubeTiling tiling;
    int64_t m = 0, n = 0, k = 0; // of this core's share
    int64_t wholeM = 0, wholeN = 0, wholeKa = 0, wholeKb = 0, columnsOfC = 0;
    int64_t batchA = 0, batchB = 0;
    std::optional<Input> inputs[5];
    std::optional<float> scalarA;
    std::optional<uint64_t> scale;
    bool hasBias = false, hf32 = false, tiesAway = false;
    Global workspace;

    // A vector core sends its settings with the next product, and SetOrgShape wipes those not yet sent.
    std::map<std::string, Call> unsent, wiped;
    Site wipedAt{};

    bool fresh = false; // its inputs were set after the last product began
    std::vector<Tile> tiles;
    size_t current = 0;
    Sums sums;
    bool untaken = false; // L0C holds a tile
    bool stored = false; // the results went to the workspace
    int64_t taken = 0, rounds = 0; // of those
    int64_t waitsDue = 0;
};

inline bool IsScaled(const Object& object)
{
    return IsFloat(object.a.type) ? !IsFloat(object.c.type) : object.c.type != Type::I32;
}

// settings.cpp
bool Works(const Object& object); // on the running core
void Begin(Call call, Object& object);

// iterating.cpp
std::vector<Tile> TilesOf(const Object& object);

// memory.cpp
int64_t ByteOf(const Plane& plane, int64_t row, int64_t column);
double NumberAt(const uint8_t* bytes, Type type);
Panel Read(Call call, Pipe pipe, const Plane& plane, Rect rect);
void ReadRaw(Call call, Pipe pipe, const Plane& plane, Rect rect, uint8_t* data, uint8_t* shadow);
void WriteRaw(Call call, Pipe pipe, const Plane& plane, Rect rect, const uint8_t* data, const uint8_t* shadow);

// order.cpp
// What `earlier` has been given so far finishes before anything that `later` is given from now on.
void Follow(Pipe later, Pipe earlier);
struct Pipes {
    Pipe reads, writes;
};
Pipes StartWork(Ending ending);
void FinishWork(Object& object, Ending ending);
// Where the cores of a block make one call together, tells whether this core is the one that multiplies.
bool JoinBlock(Call call, Object& object, Ending ending);
void LeaveBlock(const Object& object, Ending ending);

// product.cpp
void MultiplyInto(Sums& sums, const Panel& a, const Panel& b, bool integers);

// operands.cpp
struct Operands {
    Plane a, b, bias;
};
Plane InputPlane(Object& object, Role role);
Operands OperandsOf(Object& object);
void Compute(Call call, Object& object, Pipe pipe, const Operands& operands, const Tile& tile, bool accumulate);

// timing.cpp. A product of several tiles is recorded with its result, since the library writes each tile as it goes.
void TimeProduct(Call call, Object& object, const Operands& operands, const Tile& tile);
void TimeResult(Call call, Object& object, const Plane& plane, Rect rect);
void TimeAnswer(); // a vector core waits for its cube core

// results.cpp
Plane ResultPlane(const Object& object, Place at);
Plane TilePlane(const Object& object, Place at, Rect tile, int64_t offset = 0);
// Writes the object's sums at their place in the plane, or at its origin.
void Put(Call call, Object& object, Pipes pipes, const Plane& plane, bool atOrigin, int atomic);
void Move(Call call, const Plane& to, const Plane& from, Rect rect);
// A result reaches UB through GM, by a copy on MTE2 that overwrites the whole tensor.
void BeginResultInUb(Call call, Place to, bool poisons);
void FinishResultInUb(Place to);

} // namespace opgen_model::matmul
