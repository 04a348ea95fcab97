# find_package(dshade) reads this file.
#
#     dshade_derivatives(OUTPUT file SOURCE file [FORWARD name...] [BACKWARD name...]
#                        [INCLUDE_DIRECTORIES folder...] [DEFINITIONS macro...] [OPTIONS option...])
#
# adds the command that makes OUTPUT, and makes it again when SOURCE, an include or dshade changes. A relative OUTPUT is
# in the current binary folder, and other relative paths are in the current source folder.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "dshade needs CMake 3.21 or later, for dependency files")
endif()
cmake_policy(VERSION 3.21)

find_program(DSHADE_EXECUTABLE dshade HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)

function(dshade_derivatives)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT;SOURCE" "FORWARD;BACKWARD;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(NOT arg_OUTPUT OR NOT arg_SOURCE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dshade_derivatives needs one OUTPUT and one SOURCE, but was given: ${ARGV}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE)
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(GET arg_OUTPUT PARENT_PATH output_folder)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND arg_OPTIONS "-I${folder}")
  endforeach()
  list(TRANSFORM arg_FORWARD PREPEND --fwd=)
  list(TRANSFORM arg_BACKWARD PREPEND --bwd=)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  add_custom_command(
    OUTPUT "${arg_OUTPUT}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
    COMMAND "${DSHADE_EXECUTABLE}" ${arg_FORWARD} ${arg_BACKWARD} ${arg_DEFINITIONS} ${arg_OPTIONS}
            "${arg_SOURCE}" -o "${arg_OUTPUT}" -MF "${arg_OUTPUT}.d"
    DEPENDS "${arg_SOURCE}" "${DSHADE_EXECUTABLE}"
    DEPFILE "${arg_OUTPUT}.d"
    VERBATIM)
endfunction()
