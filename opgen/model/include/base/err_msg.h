#pragma once

#include "toolchain/slog.h"

#define REPORT_INNER_ERR_MSG(code, ...) ::opgen_model::logs::Report(__FILE__, __LINE__, __VA_ARGS__)
