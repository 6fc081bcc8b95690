# Lays out invoices. It is a program of its own, so that only it needs Pango, cairo and fonts.
pkg_check_modules(DRAWING REQUIRED IMPORTED_TARGET pangocairo librsvg-2.0 gdk-pixbuf-2.0)
add_executable(render-pdf main.cpp layout.cpp canvas.cpp logo.cpp)
target_link_libraries(render-pdf PRIVATE sublet_base PkgConfig::DRAWING)
target_link_options(render-pdf PRIVATE -pie -static-libstdc++ -s LINKER:--wrap=arc4random)
set_target_properties(render-pdf PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SUBLET_HELPER_DIR})
