#pragma once

#include "opgen_model/matmul/config.h"
