# For CANN 9.0 and later, whose toolkit brings the npu_op_* functions. build.sh serves older ones too.
cmake_minimum_required(VERSION 3.16)
project(custom_ops)

set(ASCEND_COMPUTE_UNIT "ascend910b" CACHE STRING "The chips to build kernels for")
set(vendor_name customize CACHE STRING "The folder under opp/vendors that the package installs into")

find_package(ASC REQUIRED HINTS "$ENV{ASCEND_HOME_PATH}/lib64/cmake")
npu_op_package(${vendor_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})

add_subdirectory(op_host)
add_subdirectory(op_kernel)
