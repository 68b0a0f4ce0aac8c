#pragma once

#include "opgen_model/matmul/object.h"
