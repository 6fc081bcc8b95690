# Builds console/ with npm, into an object that the program links.
option(SUBLET_CONSOLE "Build the web consoles, which needs Node.js" ON)

set(console ${PROJECT_SOURCE_DIR}/console)
set(pack ${PROJECT_BINARY_DIR}/console.pack)
set(pack_source ${PROJECT_BINARY_DIR}/console_pack.cpp)
add_library(sublet_console OBJECT ${pack_source})
target_link_libraries(sublet_console PRIVATE sublet_headers)
if(SUBLET_CONSOLE)
  find_program(NPM npm REQUIRED)
  file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS ${console}/src/*)
  list(FILTER console_sources EXCLUDE REGEX "/generated/")
  file(GLOB console_settings ${console}/*.html ${console}/*.json ${console}/vite.config.ts)
  add_custom_command(OUTPUT ${pack} COMMENT "Building the consoles" WORKING_DIRECTORY ${console}
    COMMAND scripts/install
    COMMAND ${NPM} run --silent build -- --logLevel warn --outDir ${PROJECT_BINARY_DIR}/console
    COMMAND node scripts/pack.js ${PROJECT_BINARY_DIR}/console ${pack}
    DEPENDS ${console_sources} ${console_settings} ${console}/scripts/pack.js)
  set(SUBLET_CONSOLE_BYTES ".incbin \"${pack}\"")
  set_source_files_properties(${pack_source} PROPERTIES OBJECT_DEPENDS ${pack})
  target_sources(sublet_console PRIVATE ${pack})
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/console_pack.cpp.in ${pack_source} @ONLY)

# ccache cannot see that the object depends on the pack.
set_target_properties(sublet_console PROPERTIES CXX_COMPILER_LAUNCHER "")
