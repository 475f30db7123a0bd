pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
if(NOT RANDOM123_INCLUDE_DIR)
  message(FATAL_ERROR "The tests need Random123 (Debian's librandom123-dev). Install it, or "
    "configure with -DBUILD_TESTING=OFF.")
endif()

# The suites start the tool as a user would. Built for another processor, it needs its emulator.
set(tool $<TARGET_FILE:pendula>)
set(timeout 600)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  file(GENERATE OUTPUT pendula
    CONTENT "#!/bin/sh\nexec ${CMAKE_CROSSCOMPILING_EMULATOR} '${tool}' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(tool ${CMAKE_CURRENT_BINARY_DIR}/pendula)
  set(timeout 6000)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ../host ..)
target_compile_definitions(test_support PUBLIC PD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PRIVATE PD_TOOL="${tool}")
target_link_libraries(test_support PUBLIC libpendula PkgConfig::CMOCKA)

# Each test_NAME.c is one suite, in the folder named after the code that it tests.
# They share a kernel cache that is not the user's.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS suites)
  get_filename_component(suite ${source} NAME_WE)
  add_executable(${suite} ${source})
  target_link_libraries(${suite} PRIVATE test_support)
  add_dependencies(${suite} pendula)
  add_test(NAME ${suite} COMMAND ${suite})
  set_tests_properties(${suite} PROPERTIES TIMEOUT ${timeout} SKIP_RETURN_CODE 77
    ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()

target_include_directories(test_philox SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

add_test(NAME manual
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh ${tool} ${PROJECT_SOURCE_DIR}/docs)
set_tests_properties(manual PROPERTIES TIMEOUT ${timeout}
  ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")

set(PENDULA_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the tests")

# The Python package, laid out as in a wheel. Python cannot load a library that was built for the
# sanitizers, or for another processor.
if(NOT PENDULA_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  set(package ${CMAKE_CURRENT_BINARY_DIR}/python/pendula)
  add_custom_target(python_package ALL
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${package}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/python/pendula ${package}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:libpendula_shared> ${package}/libpendula.so
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:pendula> ${package}/bin/pendula)
  set(pytest ${PENDULA_PYTHON} -B -m pytest -q -p no:cacheprovider)
  set(long_files basins examples friction orbits)
  list(TRANSFORM long_files REPLACE ".+" "tests/python/test_\\0.py")
  list(TRANSFORM long_files PREPEND --ignore= OUTPUT_VARIABLE ignored)
  add_test(NAME python COMMAND ${pytest} ${ignored} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME python_long COMMAND ${pytest} ${long_files} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python_long PROPERTIES LABELS long)
  set(environment XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
    PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}/python STAND_IN=${CMAKE_CURRENT_BINARY_DIR}/stand_in)
  set_tests_properties(python python_long PROPERTIES TIMEOUT ${timeout} COST 60
    ENVIRONMENT "${environment}")
endif()

# The explorer, in Chromium. Under the sanitizers or an emulator, only its server is tested.
if(has_explorer)
  set(explorer_tests explorer)
  if(PENDULA_SANITIZE OR CMAKE_CROSSCOMPILING)
    list(APPEND explorer_tests --ignore explorer/test_page.py)
  endif()
  add_test(NAME explorer COMMAND ${PENDULA_PYTHON} -B -m pytest -q -p no:cacheprovider -c /dev/null
    --rootdir . ${explorer_tests} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(explorer PROPERTIES TIMEOUT ${timeout} COST 60
    ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache;PENDULA_UNDER_TEST=${tool}")
endif()

# The stand-ins for NVIDIA's two libraries, under their names and in a folder of their own.
add_library(stand_in_driver SHARED gpu/stand_in/devices.c gpu/stand_in/streams.c)
add_library(stand_in_nvrtc SHARED gpu/stand_in/nvrtc.c)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(stand_in_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13)
foreach(library IN ITEMS stand_in_driver stand_in_nvrtc)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY stand_in)
  target_include_directories(${library} PRIVATE ../host ../host/include)
  add_dependencies(test_support ${library})
endforeach()
target_link_libraries(stand_in_driver PRIVATE ${CMAKE_DL_LIBS} m)
target_compile_definitions(stand_in_nvrtc PRIVATE
  DEVICE_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/gpu/stand_in/device.hpp")
target_compile_definitions(test_support PUBLIC PD_STAND_IN="${CMAKE_CURRENT_BINARY_DIR}/stand_in")

add_library(oclgrind_fill MODULE gpu/oclgrind_fill.c)
target_include_directories(oclgrind_fill PRIVATE ${OpenCL_INCLUDE_DIRS})
add_dependencies(test_same_bits oclgrind_fill)
target_compile_definitions(test_same_bits PRIVATE PD_OCLGRIND_FILL="$<TARGET_FILE:oclgrind_fill>")

target_link_options(test_labels PRIVATE LINKER:--wrap=pd_fonts_show_line)

target_compile_definitions(test_long_rows PRIVATE $<$<BOOL:${PENDULA_SANITIZE}>:PD_SANITIZED>)

add_library(no_locks MODULE host/result/no_locks.c)
add_dependencies(test_result_file no_locks)
target_compile_definitions(test_result_file PRIVATE PD_NO_LOCKS="$<TARGET_FILE:no_locks>")

add_library(deaf_driver MODULE host/cli/deaf_driver.c)
add_dependencies(test_activity deaf_driver)
target_compile_definitions(test_activity PRIVATE PD_DEAF_DRIVER="$<TARGET_FILE:deaf_driver>")

# For gpu/check.sh.
foreach(program IN ITEMS write_kernels compile_cuda)
  add_executable(${program} gpu/${program}.c)
  target_include_directories(${program} PRIVATE ../host ..)
  target_link_libraries(${program} PRIVATE libpendula)
endforeach()

# The longest start first, so that no core waits at the end.
set_tests_properties(test_checkpoints test_cuda test_numerics test_constrained_studies test_lyapunov test_mechanisms test_diagnostics
  PROPERTIES COST 60)

# './quickstart test' leaves the long suites to .ci/run, to stay within ten minutes on two slow cores.
set_tests_properties(test_checkpoints test_constrained_studies test_cuda test_diagnostics test_numerics
  PROPERTIES LABELS long)

if(PENDULA_MPI AND MPI_C_FOUND)
  target_compile_definitions(test_mpi PRIVATE PD_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  target_compile_definitions(test_slurm PRIVATE PD_HAS_MPI)
endif()

add_dependencies(test_install libpendula_shared)
if(TARGET manual)
  add_dependencies(test_install manual)
endif()
target_compile_definitions(test_install PRIVATE PD_BUILD_DIR="${PROJECT_BINARY_DIR}"
  PD_CMAKE="${CMAKE_COMMAND}" PD_CC="${CMAKE_C_COMPILER}" PD_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
  PD_CFLAGS="$<$<BOOL:${PENDULA_SANITIZE}>:-fsanitize=address$<COMMA>undefined>")

# Only fuzz/run.sh builds these, with Clang.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source IN LISTS fuzzers)
  get_filename_component(fuzzer ${source} NAME_WE)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${fuzzer} PRIVATE . ../host ..)
  target_link_libraries(${fuzzer} PRIVATE libpendula)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer LINKER:--wrap=pd_file_read)
endforeach()
target_sources(fuzz_expression PRIVATE support/printer.c)
