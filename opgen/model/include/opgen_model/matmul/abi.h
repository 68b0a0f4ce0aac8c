// What the Matmul classes call in the runtime.
#pragma once

#include "config.h"
#include "opgen_model/kernel/tensor.h"

namespace opgen_model::matmul {

// One MatmulType.
struct Matrix {
    Position position;
    CubeFormat format;
    Type type;
    bool mayTranspose;
    LayoutMode layout;
    bool shared; // by the two vector cores of a block
    bool sparse;
};

enum class Policy { WHOLE, UPPER_TRIANGLE, LOWER_TRIANGLE, CUSTOM };

// The template arguments of an object.
struct Signature {
    Matrix a, b, c, bias;
    MatmulApiStaticTiling fixed;
    Policy policy;
    bool hasCallback;
    bool served; // a vector core calls it, and the cube core does the work
};

// A tensor in any memory.
struct Place {
    Place() = default;
    template <typename T>
    Place(const AscendC::GlobalTensor<T>& tensor) : global(tensor.at)
    {
    }
    template <typename T>
    Place(const AscendC::LocalTensor<T>& tensor) : local(tensor.at), isLocal(true)
    {
    }
    Global global;
    Local local;
    bool isLocal = false;
};

enum class Role { A, B, BIAS, SCALES, INDEX };

// When the caller learns that the results are there.
enum class Ending { AT_ONCE, AT_WAIT, NEVER };

struct Output {
    Place at;
    int atomic = 0;
    bool sequential = false;
    Ending ending = Ending::AT_ONCE;
};

// Counts of 0 stand for those of SetBatchNum, or else of the tiling.
struct Batches {
    int64_t a, b, strideA, strideB;
    bool accumulate;
};

struct Object;

// The object lives as long as the core.
Object* Open(const Signature& signature);
void Register(Call call, Object& object, const void* systemWorkspace);
void Init(Call call, Object& object, const TCubeTiling* tiling);
void SetOrgShape(Call call, Object& object, int64_t m, int64_t n, int64_t ka, int64_t kb, int64_t columnsOfC);
void SetSingleShape(Call call, Object& object, int64_t m, int64_t n, int64_t k);
void SetInput(Call call, Object& object, Role role, Place at, bool transposed = false);
void SetScalarA(Object& object, float value);
void DisableBias(Object& object);
void SetScale(Object& object, uint64_t scale);
void SetHf32(Object& object, bool on, bool tiesAway);
void SetWorkspace(Object& object, const void* address);
void SetBatchCounts(Object& object, int64_t a, int64_t b);
void End(Object& object);

// `sums` is the user's own L0C, or null.
bool Iterate(Call call, Object& object, bool accumulate, bool sync, const Local* sums);
void TakeTile(Call call, Object& object, const Output& output);
void CopyBack(Call call, Object& object, Global from, Local to);
void TakeStoredTile(Call call, Object& object, Local to, bool thenVector);
void* NextStoredTile(Call call, Object& object, uint64_t& count);
void IterateAll(Call call, Object& object, const Output& output, bool onlyPretends);
void Wait(Call call, Object& object);
void AwaitCopies();

void IterateBatch(Call call, Object& object, const Output& output, Batches batches);
void IterateBatches(Call call, Object& object, int64_t rounds, Output output, Batches batches);
void* NextStoredBatch(Call call, Object& object, int64_t count, uint64_t& elements);
void TakeStoredBatch(Call call, Object& object, Local to, int64_t count);

} // namespace opgen_model::matmul
