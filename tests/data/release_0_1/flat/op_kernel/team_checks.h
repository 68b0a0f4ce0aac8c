// Copyright Example Ltd. Licensed under the Apache License, Version 2.0.
#ifndef TEAM_CHECKS_H
#define TEAM_CHECKS_H

#include "kernel_operator.h"

__aicore__ inline uint32_t AtMost(uint32_t count, uint32_t limit)
{
    return count < limit ? count : limit;
}

#endif // TEAM_CHECKS_H
