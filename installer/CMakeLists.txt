# What a metal node runs from the provisioning network. packaging/build-installer puts it in an initrd.
add_library(installer-parts STATIC drives.cpp erasing.cpp hardware.cpp writing.cpp)
compile_as_one_unit(installer-parts)
target_include_directories(installer-parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(installer-parts PUBLIC sublet_host)

add_executable(installer main.cpp)
target_link_libraries(installer PRIVATE installer-parts)
target_link_options(installer PRIVATE -static-libstdc++ -s LINKER:--wrap=arc4random)
set_target_properties(installer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR})
