# These run inside tenants' images, so they can rely on nothing that an image holds.
add_executable(pod-init main.cpp init.cpp login.cpp surroundings.cpp terminal.cpp vm.cpp)
target_link_options(pod-init PRIVATE -static -s)

# Loaded only into the host's SSH programs, beside the host's own C library.
add_library(pod-account MODULE account.cpp)
target_compile_options(pod-account PRIVATE -fno-exceptions)
target_link_options(pod-account PRIVATE -nostdlib++ -s LINKER:-z,defs)

foreach(target pod-init pod-account)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${target} PROPERTIES PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR} LIBRARY_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR})
endforeach()
