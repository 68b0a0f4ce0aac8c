#pragma once

#include "opgen_model/host/contexts.h"
