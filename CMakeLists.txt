cmake_minimum_required(VERSION 3.20)
project(pendula VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Symplectic integration of ensembles of pendulums and other mechanisms")

include(CTest)
include(GNUInstallDirs)

option(PENDULA_WERROR "Treat warnings in the source as errors" OFF)
option(PENDULA_MPI "Let mpirun and srun share a run among ranks, if MPI is found" ON)
option(PENDULA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for libraries from modules or an environment

find_package(LAPACK REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET cairo hdf5 icu-uc json-c libxxhash netcdf pangocairo>=1.44 yaml-0.1 zlib)

# The explorer is built if its web server and its map are found.
pkg_check_modules(MICROHTTPD IMPORTED_TARGET libmicrohttpd>=0.9.71)
find_path(LEAFLET_DIR leaflet.css PATHS /usr/share/javascript/leaflet DOC "Leaflet's dist folder")
find_file(LEAFLET_SCRIPT leaflet.js PATHS ${LEAFLET_DIR} NO_DEFAULT_PATH)
if(MICROHTTPD_FOUND AND LEAFLET_SCRIPT)
  set(has_explorer ON)
else()
  message(WARNING "Without libmicrohttpd and Leaflet, 'pendula explore' is left out.")
endif()

# Values that the host computes feed the kernels, so it too must not contract a*b + c. Nothing
# reads errno or the exception flags after arithmetic, and saying so lets loops become vector code.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
if(PENDULA_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
set(source_warnings -Wconversion -Wshadow -Wstrict-prototypes $<$<BOOL:${PENDULA_WERROR}>:-Werror>)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  kernels/*.h configs/*.yaml host/explorer/page/*)
if(has_explorer)
  list(APPEND embedded_files ${LEAFLET_SCRIPT} ${LEAFLET_DIR}/leaflet.css)
endif()
add_custom_command(OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}"
          -DOUTPUT=embedded_files.c -P ${PROJECT_SOURCE_DIR}/host/base/embed.cmake
  DEPENDS ${embedded_files} host/base/embed.cmake
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS host/*.c analysis/*.c)
file(GLOB tool_sources CONFIGURE_DEPENDS host/cli/*.c)
list(REMOVE_ITEM library_sources ${tool_sources})
if(has_explorer)
  list(FILTER library_sources EXCLUDE REGEX "explorer/absent[.]c$")
else()
  list(FILTER library_sources EXCLUDE REGEX "explorer/server[.]c$")
endif()

# The tool and the tests use the library's insides, so they link it statically.
add_library(libpendula STATIC ${library_sources} embedded_files.c)
set_target_properties(libpendula PROPERTIES OUTPUT_NAME pendula POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
target_include_directories(libpendula PUBLIC host/include PRIVATE host .)
target_compile_definitions(libpendula PRIVATE PD_VERSION="${PROJECT_VERSION}")
target_compile_options(libpendula PRIVATE ${source_warnings})
set(dependencies
  LAPACK::LAPACK OpenCL::OpenCL OpenMP::OpenMP_C PNG::PNG PkgConfig::LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)
if(has_explorer)
  list(APPEND dependencies PkgConfig::MICROHTTPD)
endif()
target_link_libraries(libpendula PUBLIC ${dependencies})

# What is installed for other programs exports only what pendula.h declares.
add_library(libpendula_shared SHARED $<TARGET_OBJECTS:libpendula>)
set_target_properties(libpendula_shared PROPERTIES OUTPUT_NAME pendula EXPORT_NAME pendula
  LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(libpendula_shared PRIVATE ${dependencies})

add_executable(pendula ${tool_sources})
target_include_directories(pendula PRIVATE host)
target_compile_options(pendula PRIVATE ${source_warnings})
target_link_libraries(pendula PRIVATE libpendula)
if(PENDULA_MPI)
  find_package(MPI COMPONENTS C)
  if(MPI_C_FOUND)
    target_compile_definitions(pendula PRIVATE PD_HAS_MPI)
    target_link_libraries(pendula PRIVATE MPI::MPI_C)
  endif()
endif()

if(SKBUILD) # pip is building the Python package
  add_subdirectory(python)
  return()
endif()
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
