cmake_minimum_required(VERSION 3.22)
project(sublet VERSION 0.1.0 LANGUAGES CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
add_subdirectory(podinit)
add_subdirectory(sim)
add_subdirectory(shim)
add_subdirectory(gpuload)
add_subdirectory(pdf)
add_subdirectory(installer)

# Everything that ships. The build tree has the layout of an installation: bin/ and lib/sublet/.
add_custom_target(product)
add_dependencies(product sublet pod-init pod-account sim shim-cuda shim-nvml gpu-load render-pdf
                 installer)

add_subdirectory(bench/programs)

option(SUBLET_TESTS "Build the tests" ON)
if(SUBLET_TESTS)
  add_subdirectory(tests)
endif()
