// The CPU model of the Ascend C kernel API. These headers only pack arguments, so kernels compile fast; the
// behaviour and every check live in runtime/kernel.
#pragma once

#include "opgen_model/kernel/copy.h"
#include "opgen_model/kernel/debug.h"
#include "opgen_model/kernel/pipe.h"
#include "opgen_model/kernel/reduce.h"
#include "opgen_model/kernel/system.h"
#include "opgen_model/kernel/vector.h"

#ifndef OPGEN_LEAN // which the build tries first, to save time
#include "opgen_model/kernel/cores.h"
#include "opgen_model/kernel/cube.h"
#include "opgen_model/kernel/library.h"
#include "opgen_model/kernel/more_memory.h"
#include "opgen_model/kernel/more_routines.h"
#include "opgen_model/kernel/more_vector.h"
#endif
