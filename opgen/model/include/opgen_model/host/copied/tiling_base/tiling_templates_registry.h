#pragma once

#include "opgen_model/host/copied/common.h"
