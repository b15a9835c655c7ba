# Builds the examples, on their own against an installed stackmill, or as a part of its build.
cmake_minimum_required(VERSION 3.18)
project(stackmill-examples C)
if(NOT TARGET stackmill::stackmill)
  find_package(stackmill REQUIRED)
endif()

foreach(example leaves branches symbolize)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE stackmill::stackmill)
endforeach()
