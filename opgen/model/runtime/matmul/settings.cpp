// What an object is told before it multiplies, and whether that is enough and fits the chip.
#include <algorithm>
#include <deque>

#include "object.h"

namespace opgen_model::matmul {

namespace {

constexpr int MAX_SERVED = 4;
constexpr int64_t SYSTEM_WORKSPACE = 16 << 20;

struct Objects {
    std::deque<Object> all;
    int registered = 0;
    const Object* unended = nullptr;
    Site unendedAt{};
};

bool HasSystemWorkspace(const void* address)
{
    const Global at = Locate(address);
    if (program.vetGm == nullptr) {
        return address != nullptr && machine.workspaceRequest >= SYSTEM_WORKSPACE;
    }
    // A program with its own main may give the kernel its workspace in ways that the model does not follow.
    return address != nullptr && (at.region < 0 || machine.regions[at.region].bytes >= SYSTEM_WORKSPACE);
}

void NoteUnsent(Call call, Object& object, const char* setting)
{
    object.wiped.erase(setting);
    object.unsent.insert_or_assign(setting, call);
}

void RequireRoom(Call call, const char* what, int64_t bytes, Memory memory)
{
    if (bytes > Capacity(memory)) {
        Complain(MISUSE, call.site,
            Format("%s: the tiling's %s take %lld bytes of %s, which has %lld", call.api, what, Long{bytes},
                Name(memory), Long{Capacity(memory)}));
    }
}

void CheckTiling(Call call, const Object& object)
{
    const TCubeTiling& t = object.tiling;
    for (const auto& [name, value] : {std::pair{"baseM", t.baseM}, {"baseN", t.baseN}, {"baseK", t.baseK},
             {"stepM", t.stepM}, {"stepN", t.stepN}, {"depthA1", t.depthA1}, {"depthB1", t.depthB1}}) {
        if (value <= 0) {
            Fault(MISUSE, call.site,
                Format("%s: the tiling's %s is %d. GetTiling failed, or its result never reached the kernel", call.api,
                    name, value));
        }
    }
    RequireRange(call, "tiling's iterateOrder", t.iterateOrder, 0, 1);
    const int64_t tileA = int64_t{t.baseM} * t.baseK * BitsOf(object.a.type) / 8;
    const int64_t tileB = int64_t{t.baseK} * t.baseN * BitsOf(object.b.type) / 8;
    const int64_t copies = (t.dbL0A == 2 && t.dbL0B == 2) || object.Config().isA2B2Shared ? 2 : 1;
    RequireRoom(call, "baseM, baseK and dbL0A", copies * tileA, Memory::L0A);
    RequireRoom(call, "baseK, baseN and dbL0B", copies * tileB, Memory::L0B);
    RequireRoom(call, "baseM, baseN and dbL0C", int64_t{t.baseM} * t.baseN * 4 * (t.dbL0C == 2 ? 2 : 1), Memory::L0C);
    RequireRoom(call, "baseN biases", object.hasBias ? int64_t{t.baseN} * 4 : 0, Memory::BIAS);
    if (object.a.layout == LayoutMode::NONE) {
        const auto cached = [](const Matrix& input, int64_t bytes) {
            return AscendC::GetPhyType(input.position) == Memory::L1 ? 0 : bytes;
        };
        const int64_t bytesA = object.a.format == CubeFormat::ND || object.a.format == CubeFormat::NZ ? tileA : 0;
        RequireRoom(call, "depthA1 and depthB1",
            cached(object.a, t.depthA1 * bytesA) + cached(object.b, t.depthB1 * tileB), Memory::L1);
    }
}

void CheckTypes(Call call, const Object& object)
{
    RequireModelled(call, object.a.type, {Type::F16, Type::BF16, Type::F32, Type::I8, Type::I4});
    RequireModelled(call, object.b.type, {object.a.type});
    if (IsFloat(object.a.type)) {
        RequireModelled(call, object.c.type, {Type::F32, Type::F16, Type::BF16, Type::I8, Type::U8});
    } else {
        RequireModelled(call, object.c.type, {Type::I32, Type::F16, Type::I8, Type::U8});
    }
    if (object.hasBias) {
        IsFloat(object.a.type) ? RequireModelled(call, object.bias.type, {Type::F32, Type::F16})
                               : RequireModelled(call, object.bias.type, {Type::I32});
    }
}

void RefuseUnmodelled(Call call, const Object& object)
{
    const MatmulConfig& config = object.Config();
    const auto among = [](const Matrix& matrix, std::initializer_list<CubeFormat> formats) {
        return std::find(formats.begin(), formats.end(), matrix.format) != formats.end();
    };
    const bool formats = among(object.a, {CubeFormat::ND, CubeFormat::NZ, CubeFormat::VECTOR, CubeFormat::SCALAR}) &&
        among(object.b, {CubeFormat::ND, CubeFormat::NZ}) &&
        among(object.c, {CubeFormat::ND, CubeFormat::NZ, CubeFormat::ND_ALIGN});
    for (const auto& [asked, what] : {std::pair{object.hasCallback, "a MatmulCallBackFunc"},
             {object.policy == Policy::CUSTOM, "a policy of the kernel's own"}, {!formats, "this CubeFormat"},
             {config.intraBlockPartSum, "intraBlockPartSum"}, {config.enableRelu, "enableRelu"},
             {config.bmmOutMode != SINGLE_BATCH, "bmmOutMode"}}) {
        if (asked) {
            NotModelled(call.site, Format("Matmul with %s", what));
        }
    }
    if (machine.sampling.on) {
        NotModelled(call.site, "Matmul in a sampled launch");
    }
}

void CheckShape(Call call, const Object& object)
{
    const TCubeTiling& t = object.tiling;
    const MatmulConfig& config = object.Config();
    for (const auto& [name, length, single, base] : {std::tuple{"M", object.m, t.singleCoreM, config.basicM},
             {"N", object.n, t.singleCoreN, config.basicN}, {"K", object.k, t.singleCoreK, 0}}) {
        RequireRange(call, Format("core's share of %s", name).c_str(), length, 1, INT32_MAX);
        if (length > single) {
            (config.doIBShareNorm ? Complain : Warn)(MISUSE, call.site,
                Format("%s: the core's share of %s was set to %lld, and the tiling was made for at most %d", call.api,
                    name, Long{length}, single));
        }
        if ((config.doBasicBlock || config.doSpecialBasicBlock) && base != 0 && length % base != 0) {
            Complain(MISUSE, call.site,
                Format("%s: the BasicBlock template has no tails, and %s is %lld with a base of %u", call.api, name,
                    Long{length}, base));
        }
    }
}

void CheckInputs(Call call, Object& object)
{
    if (!object.wiped.empty()) {
        const Call& lost = object.wiped.begin()->second;
        Complain(MISUSE, call.site,
            Format("%s: the SetOrgShape at %s wiped out the %s at %s. It must come first", call.api,
                Where(object.wipedAt).c_str(), lost.api, Where(lost.site).c_str()));
    }
    for (const auto& [missing, setter] :
        {std::pair{object.a.format == CubeFormat::SCALAR ? !object.scalarA : !object.In(Role::A), "SetTensorA"},
            {!object.In(Role::B), "SetTensorB"}, {object.b.sparse && !object.In(Role::INDEX), "SetSparseIndex"},
            {IsScaled(object) && !object.scale && !object.In(Role::SCALES), "SetQuantScalar or SetQuantVector"}}) {
        if (missing) {
            Fault(MISUSE, call.site, Format("%s before %s", call.api, setter));
        }
    }
}

void NoteUnended(Call call, const Object& object)
{
    Objects& objects = CoreState<Objects>();
    if (objects.unended != nullptr && objects.unended != &object) {
        Warn(MISUSE, call.site,
            Format("%s starts another Matmul object, and the one used at %s has had no End", call.api,
                Where(objects.unendedAt).c_str()));
    }
    objects.unended = object.Config().enableEnd ? &object : nullptr;
    objects.unendedAt = call.site;
}

} // namespace

bool Works(const Object& object)
{
    return object.served && !object.Config().enableMixDualMaster ? !core->isCube : core->isCube;
}

Object* Open(const Signature& signature)
{
    Object& object = CoreState<Objects>().all.emplace_back();
    static_cast<Signature&>(object) = signature;
    return &object;
}

void Register(Call call, Object& object, const void* systemWorkspace)
{
    Issue(call);
    RequireModelled(call, Type::F16, {Type::F16});
    const bool again = std::exchange(object.registered, true);
    if (!object.served) {
        return;
    }
    if (launch.vectorsPerBlock == 0 || launch.cubesPerBlock == 0) {
        Fault(MISUSE, call.site,
            Format("this Matmul needs a vector core to call it and a cube core to serve it, and the kernel is %s. For "
                   "cube cores alone, define ASCENDC_CUBE_ONLY before including lib/matmul_intf.h",
                machine.kernelType.c_str()));
    }
    if (core->isCube || object.Config().enableMixDualMaster) {
        return;
    }
    if (!HasSystemWorkspace(systemWorkspace)) {
        Complain(MISUSE, call.site,
            "Matmul sends its messages through the system's workspace, and the kernel has none: the host must ask for "
            "GetLibApiWorkSpaceSize() bytes more than the kernel uses");
    }
    if (!again && ++CoreState<Objects>().registered > MAX_SERVED) {
        Warn(MISUSE, call.site, Format("the manual allows a kernel %d Matmul objects", MAX_SERVED));
    }
}

void Init(Call call, Object& object, const TCubeTiling* tiling)
{
    Issue(call);
    if (tiling == nullptr && object.fixed.singleCoreM == -1) {
        return; // a later Init may bring one
    }
    TCubeTiling& t = object.tiling = tiling != nullptr ? *tiling : TCubeTiling{};
#define OPGEN_FIX(name) t.name = object.fixed.name != -1 ? object.fixed.name : t.name;
    OPGEN_CUBE_TILING_FIELDS(OPGEN_FIX)
#undef OPGEN_FIX
    object.initialised = true;
    object.m = t.singleCoreM, object.n = t.singleCoreN, object.k = t.singleCoreK;
    object.wholeM = t.M, object.wholeN = object.columnsOfC = t.N, object.wholeKa = t.Ka, object.wholeKb = t.Kb;
    object.batchA = object.batchB = t.BatchNum;
    object.untaken = false;
    object.unsent.clear();
}

void SetOrgShape(Call call, Object& object, int64_t m, int64_t n, int64_t ka, int64_t kb, int64_t columnsOfC)
{
    object.wholeM = m, object.wholeN = n, object.wholeKa = ka, object.wholeKb = kb;
    object.columnsOfC = columnsOfC != 0 ? columnsOfC : n;
    if (object.served && !object.Config().enableMixDualMaster && !object.unsent.empty()) {
        object.wiped.merge(object.unsent);
        object.unsent.clear();
        object.wipedAt = call.site;
    }
}

void SetSingleShape(Call call, Object& object, int64_t m, int64_t n, int64_t k)
{
    const auto before = std::tuple{object.m, object.n, object.k};
    object.m = m != -1 ? m : object.m;
    object.n = n != -1 ? n : object.n;
    object.k = k != -1 ? k : object.k;
    if (before != std::tuple{object.m, object.n, object.k} || object.wiped.count("shape") != 0) {
        NoteUnsent(call, object, "shape");
    }
}

void SetInput(Call call, Object& object, Role role, Place at, bool transposed)
{
    if (!Works(object)) {
        return;
    }
    Issue(call);
    const Matrix& matrix = role == Role::A ? object.a : object.b;
    if (transposed && !matrix.mayTranspose) {
        // The library sizes L1 by ISTRANS, which changes nothing where a fractal is square.
        const bool square = matrix.type == Type::F16 || matrix.type == Type::BF16;
        (square ? Warn : Complain)(
            MISUSE, call.site, Format("%s transposes a matrix whose MatmulType has ISTRANS false", call.api));
    }
    if (role == Role::BIAS && !object.Config().enableSetBias) {
        return Warn(MISUSE, call.site, "SetBias does nothing, since the config has enableSetBias false");
    }
    Input& input = object.In(role).emplace(Input{at, transposed, {}});
    if (at.isLocal && object.served && MemoryOf(at.local) == Memory::UB) { // it leaves for the cube core now
        const int64_t begin = at.local.address, end = at.local.end;
        Follow(Pipe::MTE3, Pipe::V);
        UseUb(call, "tensor", Pipe::MTE3, at.local, end - begin, false);
        input.snapshot = {{&core->ub[begin], &core->ub[end]}, {&core->shadow[begin], &core->shadow[end]}};
    }
    NoteUnsent(call, object, call.api);
    object.hasBias |= role == Role::BIAS;
    object.fresh |= role == Role::A || role == Role::B || (role == Role::BIAS && !object.served);
    if (role == Role::SCALES) {
        object.scale.reset();
    }
}

void SetScalarA(Object& object, float value) { object.scalarA = value; }

void DisableBias(Object& object)
{
    object.hasBias = false;
    object.wiped.erase("SetBias");
    object.unsent.erase("SetBias");
}

void SetScale(Object& object, uint64_t scale) { object.scale = scale; }

void SetHf32(Object& object, bool on, bool tiesAway) { object.hf32 = on, object.tiesAway = tiesAway; }

void SetWorkspace(Object& object, const void* address) { object.workspace = Locate(address); }

void SetBatchCounts(Object& object, int64_t a, int64_t b) { object.batchA = a, object.batchB = b; }

void End(Object& object)
{
    Objects& objects = CoreState<Objects>();
    objects.unended = objects.unended == &object ? nullptr : objects.unended;
    object.untaken = false;
    object.fresh |= !object.served;
}

void Begin(Call call, Object& object)
{
    const bool sends = object.served && !object.Config().enableMixDualMaster;
    if (!object.initialised || (object.served && !object.registered)) {
        Fault(MISUSE, call.site,
            Format(object.initialised ? "%s on an object that REGIST_MATMUL_OBJ was not given"
                                      : "%s on an object that has no tiling: REGIST_MATMUL_OBJ or Init comes first",
                call.api));
    }
    object.hasBias &= !sends || object.unsent.count("SetBias") != 0; // a vector core's bias lasts for one product
    if (object.hasBias && object.tiling.isBias == 0) {
        Complain(MISUSE, call.site, Format("%s with a bias, and the tiling was made without EnableBias", call.api));
    }
    RefuseUnmodelled(call, object);
    CheckTypes(call, object);
    CheckInputs(call, object);
    if (!object.fresh) {
        Fault(
            MISUSE, call.site, Format("%s again, with no SetTensorA or SetTensorB to start another product", call.api));
    }
    CheckTiling(call, object);
    CheckShape(call, object);
    NoteUnended(call, object);
    object.unsent.clear();
    object.wiped.clear();
    object.fresh = object.stored = false;
}

} // namespace opgen_model::matmul
