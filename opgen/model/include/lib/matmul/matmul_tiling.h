#pragma once

#include "opgen_model/host/matmul_tiling.h"
