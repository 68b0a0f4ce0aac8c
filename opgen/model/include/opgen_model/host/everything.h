// What the toolkit's host headers bring in between them. The model's own are far lighter, so a file that does not
// compile with them alone is compiled again after this one.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "graph/operator.h"
#include "graph/utils/type_utils.h"
#include "register/op_impl_registry.h"

using std::map;
using std::string;
using std::vector;

namespace ge {
using std::function;
using std::make_shared;
using std::pair;
using std::shared_ptr;
} // namespace ge

// The model lacks the atvoss templates. A header that all chips share often only points to their tiling data.
namespace Ops {
namespace Base {
struct EleBaseTilingData;
using EleBaseTilingDataV2 = EleBaseTilingData;
struct ReduceOpTilingData;
} // namespace Base
} // namespace Ops
