# A small CUDA program, for `sublet gpu-check`, the demo's image, the tests and the benchmark.
add_executable(gpu-load main.cpp memory.cpp kernels.cpp runtime.cpp validation.cpp driver.cpp)
target_include_directories(gpu-load PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/shim)
target_link_libraries(gpu-load PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(gpu-load PRIVATE -O2)
target_link_options(gpu-load PRIVATE -static-libstdc++ -static-libgcc -s)
# So that in a pod it finds the driver even with an empty environment.
set_target_properties(gpu-load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH /usr/local/nvidia/lib64)
