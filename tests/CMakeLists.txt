find_package(GTest REQUIRED CONFIG)

# The sanitizers are there for the product's code, so their build need not compile the tests again.
set(SUBLET_TESTS_FROM "" CACHE PATH "Another build, whose compiled unit tests this one links")

# Makes the library tests-FOLDER, which needs the libraries named after the folder.
function(add_tests_library folder)
  set(target tests-${folder})
  if(SUBLET_TESTS_FROM)
    add_library(${target} STATIC IMPORTED)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${SUBLET_TESTS_FROM}/tests/lib${target}.a)
    target_link_libraries(${target} INTERFACE ${ARGN})
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  compile_as_one_unit(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${ARGN})
  # Optimising the tests themselves would double the time that a build takes.
  target_compile_options(${target} PRIVATE -O0 -U_FORTIFY_SOURCE)
  if(folder STREQUAL "support")
    target_precompile_headers(${target} PRIVATE ../cmake/precompiled_upper.hpp <gmock/gmock.h>
                              ../src/api/dispatcher.hpp ../src/protocol/invoices.hpp
                              ../src/protocol/schedule.hpp)
  else()
    target_precompile_headers(${target} REUSE_FROM tests-support)
  endif()
endfunction()

# Makes the program test-FOLDER, so that a folder can be built and run by itself.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
function(add_tests_program folder)
  add_tests_library(${folder} tests-support ${ARGN})
  add_executable(test-${folder} ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_libraries(test-${folder} PRIVATE -Wl,--whole-archive tests-${folder} -Wl,--no-whole-archive)
  set_target_properties(test-${folder} PROPERTIES OUTPUT_NAME ${folder}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests-bin)
endfunction()

add_tests_library(support sublet_simulation GTest::gmock)

# The linker keeps the first copy that it meets of each inline function. With the product's objects
# ahead of the tests', those are the optimised ones, or the sanitized ones.
get_directory_property(product_objects DIRECTORY ../src BUILDSYSTEM_TARGETS)
list(FILTER product_objects INCLUDE REGEX "^sublet_")
list(FILTER product_objects EXCLUDE REGEX "^sublet_(headers|cli|console)$")
list(TRANSFORM product_objects REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")

set(needed_by_machines sim-redfish installer-parts)
add_custom_target(unit-tests)
foreach(folder base net store planning control billing scheduling repair fittings machines market simulation api gateway agent)
  add_tests_program(${folder} ${needed_by_${folder}})
  target_link_options(test-${folder} PRIVATE ${product_objects})
  target_link_libraries(test-${folder} PRIVATE allocator)
  add_dependencies(unit-tests test-${folder})
endforeach()
add_dependencies(test-api render-pdf)
add_dependencies(test-billing render-pdf)

if(SUBLET_SANITIZE MATCHES "address")
  add_subdirectory(fuzz)
endif()
if(SUBLET_TESTS_FROM)
  return()
endif()

add_tests_program(e2e sublet_cli)
add_library(crash-at-step MODULE e2e/preload/crash_at_step.cpp)
target_link_options(crash-at-step PRIVATE -nostdlib++)
target_compile_options(crash-at-step PRIVATE -fno-exceptions)
add_dependencies(test-e2e product sim-bmc crash-at-step)
target_link_libraries(test-e2e PRIVATE sublet_console)

add_tests_program(shares)
add_library(recording-driver MODULE shares/fixtures/recording_driver.cpp)
target_link_options(recording-driver PRIVATE LINKER:-Bsymbolic)
add_dependencies(test-shares sim shim-cuda shim-nvml gpu-load recording-driver)
target_include_directories(tests-shares PRIVATE ${PROJECT_SOURCE_DIR}/shim)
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
