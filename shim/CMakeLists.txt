# The libraries that stand in for the driver's in a shared-GPU pod. They run on the image's C library,
# which may be as old as glibc 2.28, and without libstdc++.
set(SHIM_OPTIONS -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fvisibility=hidden
    -U_GLIBCXX_ASSERTIONS)

add_library(shim-placeholder OBJECT placeholder.cpp)
target_compile_options(shim-placeholder PRIVATE -fno-builtin)
foreach(name libpthread.so.0 libdl.so.2 libcuda.so.driver libnvidia-ml.so.driver)
  add_library(placeholder-${name} SHARED $<TARGET_OBJECTS:shim-placeholder>)
  target_link_options(placeholder-${name} PRIVATE -nostdlib)
  set_target_properties(placeholder-${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "" SUFFIX ""
                        LIBRARY_OUTPUT_DIRECTORY placeholders)
endforeach()

add_library(shim-base OBJECT driver.cpp ledger.cpp share.cpp)
target_include_directories(shim-base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(shim-base PUBLIC ${SHIM_OPTIONS})

function(add_shim part library)
  # Each name in forwarded.txt becomes a line of forwarded.inc.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part}/forwarded.txt)
  file(STRINGS ${part}/forwarded.txt lines REGEX "^[a-z]")
  string(REGEX REPLACE "([A-Za-z0-9_]+)[ ;]*" "SUBLET_FORWARD(\\1)\n" forwarded "${lines}")
  file(CONFIGURE OUTPUT ${part}/forwarded.inc CONTENT "@forwarded@" @ONLY)

  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_library(shim-${part} SHARED forwarding.cpp ${sources})
  target_include_directories(shim-${part} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${part})
  target_compile_definitions(shim-${part} PRIVATE SUBLET_FIND=find_in_${part})
  # The real library is a dependency too, so that names newer than our list are still found.
  target_link_libraries(shim-${part} PRIVATE shim-base -Wl,--no-as-needed placeholder-libpthread.so.0
                        placeholder-libdl.so.2 placeholder-lib${library}.so.driver -Wl,--as-needed)
  target_link_options(shim-${part} PRIVATE -nostdlib++ -static-libgcc -s
                      LINKER:-z,defs,-z,nodelete,-Bsymbolic)
  set_target_properties(shim-${part} PROPERTIES OUTPUT_NAME ${library} SUFFIX .so.1
    LIBRARY_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR}/shim BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/driver;/usr/local/nvidia/lib64/driver")
endfunction()

add_shim(cuda cuda)
add_shim(nvml nvidia-ml)
