// What cube.h calls in the runtime.
#pragma once

#include "cube_params.h"

namespace opgen_model::cube {

struct Typed {
    Local at;
    Type type;
};

// Where a result goes: to GM, or to `local`.
struct Target {
    bool inGm;
    Global global;
    Local local;
    Type type;
};

// copies.cpp
void CopyToFractals(Call call, Local dst, Global src, Type type, const AscendC::Nd2NzParams& params);
// `staging` is the copy from UB to the piece of GM that `params` then reads.
void CopyToFractals(Call call, Local dst, Local src, Type type, Transfer staging, const AscendC::Nd2NzParams& params);
void CopyBias(Call call, Typed dst, Typed src, Transfer transfer);
void FillBlocks(Call call, Typed dst, int64_t repeats, int64_t blocks, int64_t gap, const void* value);

// loads.cpp
void LoadFractals(Call call, Local dst, Local src, Type type, const AscendC::LoadData2DParams& params);
void LoadFractals(Call call, Local dst, Global src, Type type, const AscendC::LoadData2DParams& params);
void LoadSquares(Call call, Local dst, Local src, Type type, const AscendC::LoadData2dTransposeParams& params);
void LoadSparse(Call call, Local dst, Local src, Local indices, const AscendC::LoadData2DParams& params);
void Refuse(Call call);

// unfolding.cpp
void SetFeatureMap(Call call, bool right, int64_t height, int64_t width, const uint8_t* pads);
void SetPadding(const void* value, int bytes);
void SetBoundary(Call call, int64_t bytes);
void SetRepeat(Call call, const AscendC::LoadDataRepeatParam& params);
void Unfold(Call call, Local dst, Local src, Type type, const Unfolding& params);
void Unfold(Call call, Local dst, Local src, Type type, const AscendC::LoadData3DParamsV2Pro& params);

// mmad.cpp
void SetHf32(bool on);
void SetHf32Ties(bool awayFromZero);
void Multiply(Call call, Typed c, Typed a, Typed b, const Typed* bias, const AscendC::MmadParams& params, bool sparse);

// fixpipe.cpp
void SetMatrices(Call call, int64_t count, int64_t srcStride, int64_t dstStride);
void SetScale(uint64_t scale);
void SetScales(Local scales, bool clearsUnitFlags);
void StoreResult(Call call, Target dst, Typed src, const AscendC::DataCopyCO12DstParams& params);
// It sets the registers that StoreResult reads.
void RunFixpipe(Call call, Target dst, Typed src, const Local* scales, AscendC::CO2Layout layout,
    const AscendC::FixpipeParamsV220& params);

} // namespace opgen_model::cube
