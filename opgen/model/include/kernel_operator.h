// The CPU model of the Ascend C kernel API. These headers only pack arguments, so kernels compile fast; the
// behaviour and every check live in runtime/kernel.
#pragma once

#include "opgen_model/kernel/copy.h"
#include "opgen_model/kernel/debug.h"
#include "opgen_model/kernel/pipe.h"
#include "opgen_model/kernel/reduce.h"
#include "opgen_model/kernel/system.h"
#include "opgen_model/kernel/vector.h"

#ifndef OPGEN_WITHOUT_LIBRARY // which the build defines for a kernel that names no routine, to save time
#include "opgen_model/kernel/library.h"
#endif
