// The memory, queue, copy and scalar API beyond what most kernels use.
#pragma once

#include "builtins.h"
#include "constants.h"
#include "layout.h"
#include "more_copies.h"
#include "pools.h"
#include "scalars.h"
#include "traits.h"
