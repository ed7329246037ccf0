# tests/lit/source compares this program's output with llvm-symbolizer's.
add_executable(source_dump source_dump.c)
target_link_libraries(source_dump PRIVATE wavecheck_core)
