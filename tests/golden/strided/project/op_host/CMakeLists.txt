file(GLOB host_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)

# Writes the aclnn entry points and the graph prototypes from the OpDefs.
npu_op_code_gen(SRC ${host_sources} PACKAGE ${vendor_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB aclnn_sources ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
file(GLOB proto_sources ${ASCEND_AUTOGEN_PATH}/op_proto.cc)

npu_op_library(cust_opapi ACLNN ${aclnn_sources})
npu_op_library(cust_op_proto GRAPH ${host_sources} ${proto_sources})
npu_op_library(cust_optiling TILING ${host_sources})

set(libraries cust_opapi cust_op_proto cust_optiling)
foreach(library ${libraries})
    target_compile_options(${library} PRIVATE -fvisibility=hidden)
endforeach()
npu_op_package_add(${vendor_name} LIBRARY ${libraries})
