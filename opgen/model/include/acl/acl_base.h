// ACL's handles, error codes and element types.
#pragma once

#include <stddef.h>
#include <stdint.h>

using aclrtStream = void*;
using aclrtEvent = void*;
using aclrtContext = void*;
using aclError = int;
using aclFloat16 = uint16_t;

constexpr int ACL_SUCCESS = 0, ACL_ERROR_NONE = 0;
constexpr int ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_UNINITIALIZE = 100001, ACL_ERROR_REPEAT_INITIALIZE = 100002,
              ACL_ERROR_INVALID_FILE = 100003, ACL_ERROR_REPEAT_FINALIZE = 100037;
constexpr int ACL_ERROR_BAD_ALLOC = 200000, ACL_ERROR_API_NOT_SUPPORT = 200001, ACL_ERROR_INVALID_DEVICE = 200002;
constexpr int ACL_ERROR_INTERNAL_ERROR = 500000, ACL_ERROR_FAILURE = 500001, ACL_ERROR_RT_FAILURE = 500003;
constexpr int ACL_ERROR_RT_PARAM_INVALID = 107000, ACL_ERROR_RT_INVALID_DEVICEID = 107001,
              ACL_ERROR_RT_CONTEXT_NULL = 107002, ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;

// clang-format off
enum aclDataType {
    ACL_DT_UNDEFINED = -1, ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_INT32, ACL_UINT8, ACL_INT16 = 6, ACL_UINT16,
    ACL_UINT32, ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_BOOL, ACL_STRING, ACL_COMPLEX64 = 16, ACL_COMPLEX128,
    ACL_BF16 = 27, ACL_INT4 = 29, ACL_UINT1, ACL_COMPLEX32 = 33
};
enum aclFormat {
    ACL_FORMAT_UNDEFINED = -1, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND, ACL_FORMAT_NC1HWC0,
    ACL_FORMAT_FRACTAL_Z, ACL_FORMAT_NC1HWC0_C04 = 12, ACL_FORMAT_HWCN = 16, ACL_FORMAT_NDHWC = 27,
    ACL_FORMAT_FRACTAL_NZ = 29, ACL_FORMAT_NCDHW, ACL_FORMAT_NDC1HWC0 = 32, ACL_FRACTAL_Z_3D, ACL_FORMAT_NC = 35,
    ACL_FORMAT_NCL = 47
};
enum aclDeviceInfo {
    ACL_DEVICE_INFO_UNDEFINED = -1, ACL_DEVICE_INFO_AI_CORE_NUM, ACL_DEVICE_INFO_VECTOR_CORE_NUM,
    ACL_DEVICE_INFO_L2_SIZE
};
// clang-format on

extern "C" {
float aclFloat16ToFloat(aclFloat16 value);
aclFloat16 aclFloatToFloat16(float value);
size_t aclDataTypeSize(aclDataType type);
const char* aclrtGetSocName();
aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo what, int64_t* value);
}
