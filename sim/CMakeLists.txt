# Simulated NVIDIA and AMD drivers, for machines that have none.
add_library(sim-driver STATIC driver.cpp card.cpp time_slices.cpp)
target_include_directories(sim-driver PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/shim)
target_compile_options(sim-driver PUBLIC -fvisibility=hidden)

file(GLOB sources CONFIGURE_DEPENDS nvml/*.cpp)
add_library(sim-nvml SHARED locate_library.cpp ${sources})
set_target_properties(sim-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp)
add_library(sim-cuda SHARED locate_library.cpp ${sources})
set_target_properties(sim-cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

add_library(sim-amd-smi SHARED amd_smi.cpp)
set_target_properties(sim-amd-smi PROPERTIES OUTPUT_NAME amd_smi)
foreach(target sim-nvml sim-cuda sim-amd-smi)
  # With -Bsymbolic its calls to itself stay inside it, as a real driver's do.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc -s
                      LINKER:--exclude-libs,ALL,-Bsymbolic,-z,nodelete)
endforeach()

# Static, so that they run in any image.
add_executable(sim-nvidia-smi nvidia_smi.cpp)
set_target_properties(sim-nvidia-smi PROPERTIES OUTPUT_NAME nvidia-smi)
add_executable(sim-mps-control mps_control.cpp)
set_target_properties(sim-mps-control PROPERTIES OUTPUT_NAME nvidia-cuda-mps-control)
add_executable(sim-install install.cpp)
set_target_properties(sim-install PROPERTIES OUTPUT_NAME install-driver)
foreach(target sim-nvidia-smi sim-mps-control sim-install)
  target_link_options(${target} PRIVATE -static -s)
endforeach()

add_custom_target(sim)
foreach(target sim-nvml sim-cuda sim-amd-smi sim-nvidia-smi sim-mps-control sim-install)
  target_link_libraries(${target} PRIVATE sim-driver)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR}/sim
                        LIBRARY_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR}/sim)
  add_dependencies(sim ${target})
endforeach()

# A simulated BMC. It is for tests, and is not in the packages.
add_library(sim-redfish STATIC bmc/bmc.cpp bmc/tree.cpp)
compile_as_one_unit(sim-redfish)
target_include_directories(sim-redfish PUBLIC ${PROJECT_SOURCE_DIR}/sim)
target_link_libraries(sim-redfish PUBLIC sublet_net sublet_host)
add_executable(sim-bmc bmc/main.cpp)
target_link_libraries(sim-bmc PRIVATE sim-redfish)
set_target_properties(sim-bmc PROPERTIES OUTPUT_NAME bmc RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim)
