pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} ${support})
  target_link_libraries(${name} PRIVATE objects PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(print_stream print_stream.c)
target_link_libraries(print_stream PRIVATE stackmill::stackmill)

add_executable(released_caller ../released/caller.c)
target_include_directories(released_caller BEFORE PRIVATE ../released/include)
target_link_libraries(released_caller PRIVATE stackmill::stackmill)
add_executable(print_progress print_progress.c)
target_link_libraries(print_progress PRIVATE stackmill::stackmill)
