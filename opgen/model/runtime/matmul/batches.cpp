// IterateBatch and IterateNBatch: which matrices of a layout meet, and where each lies.
#include <algorithm>

#include "object.h"

namespace opgen_model::matmul {

namespace {

// The dims that SetALayout and its like give. A matrix is s by d, and there are b * n * g of them.
struct Layout {
    LayoutMode mode;
    int64_t b, s, n, g, d;

    bool Interleaved() const { return mode == LayoutMode::BSNGD || mode == LayoutMode::SBNGD; }
    int64_t Pitch() const { return (mode == LayoutMode::SBNGD ? b : 1) * n * g * d; }
    int64_t Start(int64_t index) const
    {
        if (mode == LayoutMode::BSNGD) {
            return index / (n * g) * s * Pitch() + index % (n * g) * d;
        }
        return index * d * (mode == LayoutMode::SBNGD ? 1 : s);
    }
};

struct Layouts {
    Layout a, b, c;
    // How many products add up to one matrix of C.
    int64_t Terms() const { return a.mode != LayoutMode::NORMAL && c.g == 1 ? std::max(a.g, b.g) : 1; }
};

Layouts LayoutsOf(Call call, const Object& object)
{
    const TCubeTiling& t = object.tiling;
    const int64_t unit = object.c.format == CubeFormat::ND_ALIGN ? PerBlock(object.c.type) : 1;
    const Layouts layouts{
        {object.a.layout, t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
        {object.b.layout, t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
        {object.c.layout, t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG,
            RoundUp(t.CLayoutInfoS2, unit)}};
    for (const Layout& layout : {layouts.a, layouts.b, layouts.c}) {
        if (layout.mode == LayoutMode::NONE) {
            Fault(MISUSE, call.site, Format("%s needs a LayoutMode in the MatmulType of A, B and C", call.api));
        }
        if (layout.mode != LayoutMode::NORMAL && std::min({layout.b, layout.n, layout.g}) <= 0) {
            Fault(MISUSE, call.site, Format("%s needs SetALayout, SetBLayout and SetCLayout in the tiling", call.api));
        }
    }
    return layouts;
}

// The matrix of `own` that takes part in a product, where a dim of 1 is broadcast against that of `other`.
int64_t Partner(int64_t product, int64_t products, int64_t count, const Layout& own, const Layout& other)
{
    if (own.mode == LayoutMode::NORMAL) {
        return product / (products / count);
    }
    const int64_t groups = std::max(own.g, other.g), heads = std::max(own.n, other.n);
    const int64_t g = product % groups, n = product / groups % heads, b = product / groups / heads;
    return ((own.b == 1 && other.b != 1 ? 0 : b) * own.n + n % own.n) * own.g + g * own.g / groups;
}

// Moves the plane to one matrix of a batch, which is `rows` by `columns` as it lies.
Plane Member(Plane plane, const Layout& layout, Rect shape, int64_t start, int64_t index, int64_t stride)
{
    const int64_t padded = RoundUp(shape.rows, FRACTAL) * RoundUp(shape.columns, PerBlock(plane.type));
    if (plane.strip != 0) {
        plane.pitch = RoundUp(shape.rows, FRACTAL);
        plane.offset = start + index * padded;
    } else if (layout.Interleaved()) {
        const int64_t inRow = layout.mode == LayoutMode::BSNGD ? layout.n * layout.g : INT64_MAX;
        plane.pitch = layout.Pitch();
        plane.offset =
            start + index / inRow * shape.rows * plane.pitch + index % inRow * (stride != 0 ? stride : shape.columns);
    } else {
        plane.pitch = shape.columns;
        plane.offset = start + index * (stride != 0 ? stride : plane.at.isLocal ? padded : shape.rows * shape.columns);
    }
    return plane;
}

Plane ResultMember(const Object& object, const Layout& layout, Place at, int64_t start, int64_t index, bool packed)
{
    const TCubeTiling& t = object.tiling;
    Plane plane = packed ? TilePlane(object, at, {0, 0, object.m, object.n}) : ResultPlane(object, at);
    if (layout.Interleaved()) {
        const int64_t unit = object.c.format == CubeFormat::ND_ALIGN ? PerBlock(plane.type) : 1;
        plane.pitch = layout.Pitch();
        plane.offset = start + index * RoundUp(t.singleCoreN, unit);
    } else {
        const int64_t unit = plane.strip != 0   ? plane.strip
            : object.c.position != Position::GM ? PerBlock(plane.type)
                                                : 1;
        plane.offset = start + index * t.singleCoreM * RoundUp(t.singleCoreN, unit);
    }
    return plane;
}

void MultiplyRound(Call call, Object& object, Pipes pipes, const Output& output, Batches batches, int64_t round)
{
    const Layouts layouts = LayoutsOf(call, object);
    const int64_t products = std::max(batches.a, batches.b), terms = layouts.Terms();
    RequireRange(call, "number of matrices", std::min(batches.a, batches.b), 1, INT32_MAX);
    if (products % batches.a != 0 || products % batches.b != 0) {
        Fault(MISUSE, call.site,
            Format("%s of %lld by %lld matrices: one count must divide the other", call.api, Long{batches.a},
                Long{batches.b}));
    }
    if (batches.accumulate || (terms > 1 && (object.hasBias || output.at.isLocal))) {
        NotModelled(call.site, "IterateBatch with a partial sum, or summing over G with a bias or into UB");
    }
    const auto start = [&](const Layout& layout, int64_t count) {
        return round == 0 ? 0 : layout.Start(round * count);
    };
    const auto lying = [&](Role role, Rect shape) { return object.In(role)->transposed ? shape.Transposed() : shape; };
    const Rect all{0, 0, object.m, object.n};
    const Operands first = OperandsOf(object);
    for (int64_t i = 0; i < products; ++i) {
        Operands operands{
            Member(first.a, layouts.a, lying(Role::A, {0, 0, object.m, object.k}), start(layouts.a, batches.a),
                Partner(i, products, batches.a, layouts.a, layouts.b), batches.strideA),
            Member(first.b, layouts.b, lying(Role::B, {0, 0, object.k, object.n}), start(layouts.b, batches.b),
                Partner(i, products, batches.b, layouts.b, layouts.a), batches.strideB),
            first.bias};
        operands.bias.offset =
            round * products * object.tiling.CLayoutInfoS2 + (object.Config().isBiasBatch ? i * object.n : 0);
        Compute(call, object, pipes.reads, operands, {all, 0, object.k, false}, false);
        const Plane c = ResultMember(
            object, layouts.c, output.at, start(layouts.c, products / terms), i / terms, output.sequential);
        Put(call, object, pipes, c, false, terms > 1 ? 1 : output.atomic);
    }
}

int64_t NextStoredRound(Call call, Object& object)
{
    Issue(call);
    if (!object.stored || object.taken == object.rounds) {
        Fault(MISUSE, call.site, Format("%s finds no batch left from IterateNBatch<false>", call.api));
    }
    Follow(Pipe::S, Pipe::FIX);
    return object.taken++;
}

} // namespace

void IterateBatch(Call call, Object& object, const Output& output, Batches batches)
{
    if (!Works(object)) {
        return;
    }
    if (!object.served) {
        batches.a = object.batchA, batches.b = object.batchB;
        object.fresh = true;
    }
    Begin(call, object);
    const Pipes pipes = StartWork(output.ending);
    Issue(call);
    BeginResultInUb(call, output.at, true);
    MultiplyRound(call, object, pipes, output, batches, 0);
    FinishWork(object, output.ending);
    FinishResultInUb(output.at);
}

void IterateBatches(Call call, Object& object, int64_t rounds, Output output, Batches batches)
{
    if (!Works(object)) {
        return;
    }
    if (!object.Config().isNBatch || object.workspace.address == nullptr) {
        Fault(MISUSE, call.site, Format("%s needs isNBatch in the config, and SetWorkspace for its results", call.api));
    }
    Begin(call, object);
    const Pipes pipes = StartWork(output.ending);
    Issue(call);
    output.at.global = object.workspace;
    for (int64_t round = 0; round < rounds; ++round) {
        MultiplyRound(call, object, pipes, output, batches, round);
    }
    object.stored = output.ending == Ending::NEVER;
    object.taken = 0, object.rounds = rounds;
    FinishWork(object, output.ending);
}

void* NextStoredBatch(Call call, Object& object, int64_t count, uint64_t& elements)
{
    if (!Works(object)) {
        return nullptr;
    }
    elements = count * object.tiling.singleCoreM * object.tiling.singleCoreN;
    return object.workspace.address + NextStoredRound(call, object) * elements * SizeOf(object.c.type);
}

void TakeStoredBatch(Call call, Object& object, Local to, int64_t count)
{
    if (!Works(object)) {
        return;
    }
    const Layouts layouts = LayoutsOf(call, object);
    const int64_t results = count / layouts.Terms(), start = layouts.c.Start(NextStoredRound(call, object) * results);
    Place workspace, ub;
    workspace.global = object.workspace;
    ub.local = to, ub.isLocal = true;
    BeginResultInUb(call, ub, false);
    for (int64_t i = 0; i < results; ++i) {
        Move(call, ResultMember(object, layouts.c, ub, 0, i, false),
            ResultMember(object, layouts.c, workspace, start, i, false), {0, 0, object.m, object.n});
    }
    AwaitCopies();
}

} // namespace opgen_model::matmul
