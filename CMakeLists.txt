cmake_minimum_required(VERSION 3.20)
project(polyregions LANGUAGES CXX)

# By itself, CMake builds the core as a library, and its test. Under pip, it builds the Python module and no test.
if(SKBUILD)
  set(POLYREGIONS_PYTHON ON)
  set(with_tests OFF)
else()
  option(POLYREGIONS_PYTHON "Build the Python module" OFF)
  set(with_tests ON)
endif()
option(POLYREGIONS_TESTS "Build the native test, and the module's test hooks" ${with_tests})
option(POLYREGIONS_WERROR "Treat compiler warnings as errors" OFF)
set(POLYREGIONS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompileTogether)
find_package(PPL REQUIRED)
find_package(Threads REQUIRED)

# The error bounds count roundings, so the compiler may not fuse operations on its own.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Or Clang takes every reference to a vector as aligned, whatever its typedef says.
  add_compile_options(-fmax-type-align=8)
endif()
if(POLYREGIONS_WERROR)
  add_compile_options(-Werror)
endif()
if(POLYREGIONS_SANITIZE)
  add_compile_options(-fsanitize=${POLYREGIONS_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_compile_definitions(POLYREGIONS_CHECK_INVARIANTS)
  add_link_options(-fsanitize=${POLYREGIONS_SANITIZE})
endif()

# The bindings hold no hot loop. They take the longest to compile, and so come first.
if(POLYREGIONS_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  add_library(bindings OBJECT)
  if(POLYREGIONS_TESTS)
    compile_together(bindings src OPTIONS -O1 -DPOLYREGIONS_TEST_HOOKS)
  else()
    compile_together(bindings src OPTIONS -O1 WITHOUT src/testing)
  endif()
  target_sources(bindings PRIVATE src/thread_exit.cc) # whose suffix keeps it out of that unit
  set_source_files_properties(src/thread_exit.cc PROPERTIES COMPILE_OPTIONS -fno-exceptions)
  target_include_directories(bindings PRIVATE cpp src)
  target_link_libraries(bindings PRIVATE PPL::gmp pybind11::module)
endif()

add_library(polyregions STATIC)
target_include_directories(polyregions PUBLIC cpp)
target_link_libraries(polyregions PRIVATE PPL::ppl Threads::Threads INTERFACE PPL::gmp)
# Its headers compute too, so whatever includes them needs the same language and arithmetic.
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options INCLUDE REGEX "^-f(fp-contract|max-type-align)")
target_compile_options(polyregions INTERFACE ${options})
target_compile_features(polyregions INTERFACE cxx_std_20)

# Each folder is one translation unit. The linker keeps the first copy of an inline function, so those that
# are optimised least come last.
file(GLOB folders RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS cpp/*)
set(bound_by_libraries cpp/piecewise cpp/polyhedra) # their time goes to GMP and PPL
list(REMOVE_ITEM folders cpp/kernels ${bound_by_libraries})
foreach(folder ${folders})
  compile_together(polyregions ${folder})
endforeach()
foreach(folder ${bound_by_libraries})
  compile_together(polyregions ${folder} OPTIONS -O1)
endforeach()

# The kernels stay apart, since each file is for its own instruction set.
file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/kernels/*.cpp)
target_sources(polyregions PRIVATE ${kernel_sources})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mbmi -mbmi2)
  set_source_files_properties(cpp/kernels/avx2.cpp cpp/kernels/circuits_avx2.cpp PROPERTIES COMPILE_OPTIONS "${avx2}")
  set_source_files_properties(cpp/kernels/avx512.cpp cpp/kernels/circuits_avx512.cpp
                              PROPERTIES COMPILE_OPTIONS "${avx2};-mavx512f;-mavx512dq;-mavx512vl;-mavx512bw")
endif()

if(POLYREGIONS_PYTHON)
  # It takes the library's objects and not its archive, so that they come before the bindings.
  pybind11_add_module(_core NO_EXTRAS $<TARGET_OBJECTS:polyregions> $<TARGET_OBJECTS:bindings>)
  target_link_libraries(_core PRIVATE PPL::ppl Threads::Threads)
  install(TARGETS _core DESTINATION polyregions)
endif()

if(POLYREGIONS_TESTS)
  enable_testing()
  add_executable(test_count tests/native/test_count.cpp)
  target_link_libraries(test_count PRIVATE polyregions)
  add_test(NAME count COMMAND test_count)
endif()
