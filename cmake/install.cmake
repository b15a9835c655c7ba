# What `make install` and `make package` lay down.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The manual pages are made from --help, so they cannot fall behind it.
set(manuals ${PROJECT_BINARY_DIR}/manuals)
add_custom_command(TARGET stackmill POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0
    ${PROJECT_SOURCE_DIR}/packaging/make-manuals $<TARGET_FILE:stackmill> ${manuals})

install(TARGETS stackmill)
install(FILES ${PROJECT_BINARY_DIR}/perf_to_profile TYPE BIN)
install(TARGETS libstackmill libstackmill-static)
install(DIRECTORY include/stackmill TYPE INCLUDE)
install(DIRECTORY ${manuals}/man1 TYPE MAN)
install(FILES packaging/stackmill.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME stackmill)
set(STACKMILL_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
  set(STACKMILL_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()
install(FILES packaging/stackmill.zsh DESTINATION ${STACKMILL_ZSH_DIR} RENAME _stackmill)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# Both find the rest by their own place, so an installed tree can be moved.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stackmill)
file(RELATIVE_PATH pc_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
list(JOIN LIBRARIES_LIBRARIES " -l" private_libraries)
configure_file(packaging/stackmill.pc.in stackmill.pc @ONLY)
configure_package_config_file(packaging/stackmill-config.cmake.in stackmill-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(stackmill-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/stackmill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/stackmill-config.cmake ${PROJECT_BINARY_DIR}/stackmill-config-version.cmake
  DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The stackmill project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turns profiler recordings into named, unwound profiles")
set(CPACK_PACKAGE_DESCRIPTION "Reads perf.data, simpleperf recordings and Perfetto traces, and writes pprof,\nflame graphs and SQLite.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
string(REGEX MATCH "^[0-9]+" capstone_major ${CAPSTONE_VERSION})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdebuginfod1 | libdebuginfod1t64, libcapstone${capstone_major}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf | linux-tools-generic")
include(CPack)
