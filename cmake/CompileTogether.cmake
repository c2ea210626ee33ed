# compile_together(TARGET FOLDER [OPTIONS ...] [WITHOUT SUBFOLDER])
# adds a folder's .cpp files to a target as one translation unit.
# Most of a small file's compile time goes to headers and templates, which are then paid for once.
# The price is that private names must differ within the folder.
# CMake's own unity files hold absolute paths, with which checkouts could not share a compiler cache.
function(compile_together target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" WITHOUT OPTIONS)
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "^${arg_WITHOUT}/")
  endif()
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN sources "" includes)
  set(unit ${PROJECT_BINARY_DIR}/units/${folder}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${arg_OPTIONS}"
                                                 INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
  target_sources(${target} PRIVATE ${unit})
endfunction()
