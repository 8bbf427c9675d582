cmake_minimum_required(VERSION 3.21)
project(Lighthouse NONE)

find_program(AUTOGEN autogen REQUIRED)
set(output "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(depfile "${CMAKE_CURRENT_BINARY_DIR}/autogen.d")

# The depfile lists the inputs: definitions, types files, templates and their folders.
add_custom_command(
  OUTPUT "${output}/.autogen-manifest.json"
  COMMAND "${AUTOGEN}" generate --output "${output}" --depfile "${depfile}"
  # CMake's Makefiles add to the inputs that they remember, so after one was deleted they
  # would generate on every build.
  COMMAND "${CMAKE_COMMAND}" -E rm -f
          "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/components.dir/compiler_depend.internal"
  DEPFILE "${depfile}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating components"
  VERBATIM
)
add_custom_target(components ALL DEPENDS "${output}/.autogen-manifest.json")
