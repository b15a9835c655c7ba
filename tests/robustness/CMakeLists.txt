add_library(jobs OBJECT jobs.c)
target_link_libraries(jobs PUBLIC objects)

add_executable(replay replay.c fuzz_targets.c fuzz_lines.c)
target_link_libraries(replay PRIVATE jobs objects)

if(STACKMILL_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer fuzz_targets.c fuzz_lines.c)
  target_link_libraries(fuzzer PRIVATE jobs objects)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

if(NOT STACKMILL_SANITIZE MATCHES thread)
  add_executable(sweep sweep.c faults.c)
  target_link_libraries(sweep PRIVATE jobs objects)
  # Or the compiler would turn the stand-ins into calls of each other.
  set_source_files_properties(faults.c PROPERTIES COMPILE_OPTIONS -fno-builtin)
endif()
