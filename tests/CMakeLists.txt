pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ../host ..)
target_compile_definitions(test_support PUBLIC PD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PRIVATE PD_TOOL="$<TARGET_FILE:pendula>")
target_link_libraries(test_support PUBLIC libpendula PkgConfig::CMOCKA)

# Each test_NAME.c is one suite. They share a kernel cache that is not the user's.
file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS suites)
  get_filename_component(suite ${source} NAME_WE)
  add_executable(${suite} ${source})
  target_link_libraries(${suite} PRIVATE test_support)
  add_dependencies(${suite} pendula)
  add_test(NAME ${suite} COMMAND ${suite})
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()

if(PENDULA_MPI AND MPI_C_FOUND)
  target_compile_definitions(test_mpi PRIVATE PD_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  target_compile_definitions(test_slurm PRIVATE PD_HAS_MPI)
endif()

# Only fuzz/run.sh builds these, with Clang.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source IN LISTS fuzzers)
  get_filename_component(fuzzer ${source} NAME_WE)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${fuzzer} PRIVATE ../host ..)
  target_link_libraries(${fuzzer} PRIVATE libpendula)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer LINKER:--wrap=pd_file_read)
endforeach()
