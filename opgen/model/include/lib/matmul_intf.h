// Matmul, and the macro that registers it. Which class that is depends on ASCENDC_CUBE_ONLY at this point.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "opgen_model/matmul/object.h"

// Each function tells whether the core is done. The model searches the preprocessed source for its name, to learn the
// type of a kernel that states none.
#ifdef ASCENDC_CUBE_ONLY
#define OPGEN_MATMUL_CLASS MatmulImpl
#define OPGEN_MATMUL_REGISTER OpgenOwnsMatmul

template <class... Arguments>
bool OpgenOwnsMatmul(opgen_model::Site site, AscendC::TPipe*, const void* workspace, Arguments&&... arguments)
{
    opgen_model::matmul::RegisterAll(site, workspace, arguments...);
    return !opgen_model::OnCubeCore();
}
#else
#define OPGEN_MATMUL_CLASS MatmulClient
#define OPGEN_MATMUL_REGISTER OpgenServesMatmul

// The model does the work where a vector core asks for it, so the cube core has nothing to serve.
template <class First, class... Rest>
bool OpgenServesMatmul(opgen_model::Site site, AscendC::TPipe*, const void* workspace, First& first, Rest&&... rest)
{
    opgen_model::matmul::RegisterAll(site, workspace, first, rest...);
    return opgen_model::OnCubeCore() && !First::opgenDualMaster;
}
#endif

namespace AscendC {
template <OPGEN_MATMUL_PARAMETERS>
using Matmul = OPGEN_MATMUL_CLASS<A, B, C, Bias, CONFIG, Callbacks, MATMUL_POLICY>;
}

#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if (OPGEN_MATMUL_REGISTER(::opgen_model::Site::Here(), pipe, workspace, __VA_ARGS__)) { \
        return; \
    }
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
