// The vector calls that generated kernels seldom make.
#pragma once

#include "casts.h"
#include "gathers.h"
#include "intrinsics.h"
#include "operators.h"
#include "raw_copies.h"
#include "registers.h"
#include "sorting.h"
#include "transposes.h"
#include "vector_forms.h"
