# A simulated NVIDIA driver, for machines that have none.
add_library(sim-driver OBJECT driver.cpp nvml.cpp)
target_include_directories(sim-driver PUBLIC ${PROJECT_SOURCE_DIR}/src)

add_library(sim-nvml SHARED locate_library.cpp)
target_link_options(sim-nvml PRIVATE -static-libstdc++ -s LINKER:--exclude-libs,ALL)
set_target_properties(sim-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

# Static, so that it runs in any image.
add_executable(sim-nvidia-smi nvidia_smi.cpp)
set_target_properties(sim-nvidia-smi PROPERTIES OUTPUT_NAME nvidia-smi)

add_executable(sim-install install.cpp)
set_target_properties(sim-install PROPERTIES OUTPUT_NAME install-driver)

foreach(target sim-nvidia-smi sim-install)
  target_link_options(${target} PRIVATE -static -s)
endforeach()
target_link_libraries(sim-nvml PRIVATE sim-driver)
target_link_libraries(sim-nvidia-smi PRIVATE sim-driver)
set_target_properties(sim-nvml sim-nvidia-smi sim-install PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR}/sim LIBRARY_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR}/sim)
