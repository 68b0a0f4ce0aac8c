# The build finds each kernel by its operator's name, and compiles it once per chip and dtype row.
npu_op_kernel_sources(kernels KERNEL_DIR ./)
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR}/ TILING_LIBRARY cust_optiling)
npu_op_package_add(${vendor_name} LIBRARY kernels)
