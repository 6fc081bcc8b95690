find_package(GTest REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test-support STATIC ${sources})
compile_as_one_unit(test-support)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC sublet_simulation GTest::gmock)
target_precompile_headers(test-support PRIVATE ../cmake/precompiled_upper.hpp <gmock/gmock.h>
                          ../src/api/dispatcher.hpp ../src/protocol/invoices.hpp
                          ../src/protocol/schedule.hpp)
# Optimising the tests themselves would double the time that a build takes.
target_compile_options(test-support PUBLIC -O0 -U_FORTIFY_SOURCE)

# The linker keeps the first copy that it meets of each inline function. With the product's objects
# ahead of the tests', those are the optimised ones, and the tests take half the time.
get_directory_property(product_objects DIRECTORY ../src BUILDSYSTEM_TARGETS)
list(FILTER product_objects INCLUDE REGEX "^sublet_")
list(FILTER product_objects EXCLUDE REGEX "^sublet_(headers|agent|gateway|cli|console)$")
list(TRANSFORM product_objects REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")

# One program for each folder, so that a folder can be built and run by itself.
add_custom_target(unit-tests)
foreach(folder base net store planning control billing scheduling repair fittings machines market simulation api gateway agent shares e2e)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test-${folder} ${sources})
  compile_as_one_unit(test-${folder})
  target_link_libraries(test-${folder} PRIVATE test-support)
  target_precompile_headers(test-${folder} REUSE_FROM test-support)
  set_target_properties(test-${folder} PROPERTIES OUTPUT_NAME ${folder}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests-bin)
  if(NOT folder MATCHES "^(shares|e2e)$")
    target_link_options(test-${folder} PRIVATE ${product_objects})
    add_dependencies(unit-tests test-${folder})
  endif()
endforeach()

target_link_libraries(test-machines PRIVATE sim-redfish installer-parts)
add_dependencies(test-api render-pdf)
add_dependencies(test-billing render-pdf)

if(SUBLET_SANITIZE MATCHES "address")
  add_subdirectory(fuzz)
endif()

add_library(crash-at-step MODULE e2e/preload/crash_at_step.cpp)
target_link_options(crash-at-step PRIVATE -nostdlib++)
target_compile_options(crash-at-step PRIVATE -fno-exceptions)
add_dependencies(test-e2e product sim-bmc crash-at-step)
target_link_libraries(test-e2e PRIVATE sublet_cli sublet_console)

add_library(recording-driver MODULE shares/fixtures/recording_driver.cpp)
target_link_options(recording-driver PRIVATE LINKER:-Bsymbolic)
add_dependencies(test-shares sim shim-cuda shim-nvml gpu-load recording-driver)
target_include_directories(test-shares PRIVATE ${PROJECT_SOURCE_DIR}/shim)
set_source_files_properties(shares/loading_test.cpp PROPERTIES
                            COMPILE_OPTIONS "-DSUBLET_COMPILER=\"${CMAKE_CXX_COMPILER}\"")

find_path(CUDA_INCLUDE cuda.h NO_DEFAULT_PATH PATHS
          ${PROJECT_SOURCE_DIR}/build/tools/cuda/targets/x86_64-linux/include)
if(CUDA_INCLUDE)
  set_source_files_properties(shares/cuda_abi_test.cpp PROPERTIES
                              COMPILE_OPTIONS "-isystem${CUDA_INCLUDE};-DHAVE_CUDA_HEADER")
endif()
find_path(NVML_INCLUDE nvml.h NO_DEFAULT_PATH PATHS
          ${PROJECT_SOURCE_DIR}/build/tools/nvml/targets/x86_64-linux/include
          ${PROJECT_SOURCE_DIR}/build/tools/nvml/targets/sbsa-linux/include)
if(NVML_INCLUDE)
  set_source_files_properties(agent/nvml_abi_test.cpp PROPERTIES
                              COMPILE_OPTIONS "-isystem${NVML_INCLUDE};-DHAVE_NVML_HEADER")
endif()
