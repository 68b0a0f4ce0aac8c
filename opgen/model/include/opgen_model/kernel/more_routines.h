// The library routines that the model has for Atlas A2 and A3 alone.
#pragma once

#include "routines/activation.h"
#include "routines/folding.h"
#include "routines/norm.h"
#include "routines/quantising.h"
#include "routines/ranking.h"
#include "routines/rearranging.h"
#include "routines/softmax.h"

#undef OPGEN_TENSOR
#undef OPGEN_BOTH_FORMS
