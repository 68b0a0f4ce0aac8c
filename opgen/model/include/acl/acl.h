// The ACL runtime, as a direct-launch program uses it. The behaviour is in runtime/direct.
#pragma once

#include "acl_mdl.h"
#include "acl_rt.h"

extern "C" {
aclError aclInit(const char* configPath);
aclError aclFinalize();
const char* aclGetRecentErrMsg();
}
