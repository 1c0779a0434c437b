cmake_minimum_required(VERSION 3.16)
project(stripecast VERSION 2.0.0 LANGUAGES C)

option(STRIPECAST_WERROR "Treat warnings as errors" OFF)
option(STRIPECAST_FUZZ "Build the fuzzers (needs Clang)" OFF)
option(STRIPECAST_LIBDEFLATE "Unpack Darshan logs with libdeflate, if it is there" ON)
option(STRIPECAST_PROBE "Build stripecast-probe, if there is an MPI" ON)
option(STRIPECAST_SERVICE "Build stripecastd, if libevent and SQLite are there" ON)
option(STRIPECAST_MONITOR "Build stripecast-monitor, if SQLite is there" ON)
option(STRIPECAST_CURL "Let stripecast-monitor ask Prometheus, if libcurl is there" ON)
option(STRIPECAST_MUNGE "Reach the service over TCP, if MUNGE is there" ON)
option(STRIPECAST_SLURM "Build the plugin for sbatch, if Slurm's headers are there" ON)
set(STRIPECAST_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set_property(GLOBAL PROPERTY RULE_MESSAGES OFF)
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 STRIPECAST_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wundef
  # Without fused multiply-adds, a seed gives the same model whatever the compiler could use.
  -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition)
if(STRIPECAST_WERROR)
  add_compile_options(-Werror)
endif()
if(STRIPECAST_SANITIZE)
  add_compile_options(-g1 -fno-omit-frame-pointer -fsanitize=${STRIPECAST_SANITIZE}
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${STRIPECAST_SANITIZE})
endif()
if(STRIPECAST_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.7)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

# Everything but the programs. It is internal: other projects link the shared library.
file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(options|cli|collector|daemon|probe)/[^/]*$")
add_library(stripecast-core STATIC ${core_sources})
target_include_directories(stripecast-core PUBLIC include src)
target_link_libraries(stripecast-core PUBLIC PkgConfig::JANSSON PkgConfig::INIH ZLIB::ZLIB
                                             BZip2::BZip2 Threads::Threads m)

# A sanitized build compiles quickly without optimization, but its arithmetic would crawl.
if(STRIPECAST_SANITIZE AND CMAKE_BUILD_TYPE STREQUAL Debug)
  set(numerical_sources ${core_sources})
  list(FILTER numerical_sources INCLUDE REGEX "/src/(learn|model)/[^/]*$")
  set_source_files_properties(${numerical_sources} PROPERTIES COMPILE_FLAGS -O1)
endif()

# Each set of kernels has its own instructions, and one is chosen when the program runs.
set(fused -ffp-contract=fast)
set_source_files_properties(src/learn/kernels_neon.c PROPERTIES COMPILE_OPTIONS "${fused}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set_source_files_properties(src/learn/kernels_avx2.c PROPERTIES
                              COMPILE_OPTIONS "${fused};-mavx2;-mfma")
  set_source_files_properties(src/learn/kernels_avx512.c PROPERTIES
                              COMPILE_OPTIONS "${fused};-mavx512f;-mfma")
endif()

if(STRIPECAST_LIBDEFLATE)
  pkg_check_modules(DEFLATE IMPORTED_TARGET libdeflate>=1.0)
endif()
if(STRIPECAST_LIBDEFLATE AND DEFLATE_FOUND)
  target_compile_definitions(stripecast-core PRIVATE HAVE_LIBDEFLATE)
  target_link_libraries(stripecast-core PUBLIC PkgConfig::DEFLATE)
endif()

if(STRIPECAST_MUNGE)
  pkg_check_modules(MUNGE IMPORTED_TARGET munge)
endif()
if(STRIPECAST_MUNGE AND MUNGE_FOUND)
  target_compile_definitions(stripecast-core PRIVATE HAVE_MUNGE)
  target_link_libraries(stripecast-core PUBLIC PkgConfig::MUNGE)
elseif(STRIPECAST_MUNGE)
  message(NOTICE "No MUNGE was found, so the service can be reached only by its socket.")
endif()

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)
add_library(stripecast-shared SHARED ${api_sources})
target_include_directories(stripecast-shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(stripecast-shared PRIVATE stripecast-core)
# A thread of scast_when can outlive its call, so the library must stay loaded after a dlclose.
target_link_options(stripecast-shared PRIVATE -Wl,--as-needed -Wl,-z,nodelete
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/api/stripecast.map)
set_target_properties(stripecast-shared PROPERTIES OUTPUT_NAME stripecast EXPORT_NAME stripecast
                      VERSION 1.1.0 SOVERSION 1 # those of the C interface, as in stripecast.map
                      LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/api/stripecast.map)

add_library(stripecast-options STATIC src/options/options.c src/options/outputs.c)
target_link_libraries(stripecast-options PUBLIC stripecast-core)
# The tests start thousands of sanitized programs, and each starts a third sooner if linked so.
if(STRIPECAST_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_link_options(stripecast-options INTERFACE -no-pie -static-libasan -static-libubsan)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(stripecast-cli OBJECT ${cli_sources}) # the tests link it too
target_link_libraries(stripecast-cli PRIVATE stripecast-core)
add_executable(stripecast $<TARGET_OBJECTS:stripecast-cli>)
target_link_libraries(stripecast PRIVATE stripecast-options)

if(STRIPECAST_MONITOR)
  pkg_check_modules(SQLITE IMPORTED_TARGET sqlite3>=3.8.7)
endif()
if(STRIPECAST_MONITOR AND SQLITE_FOUND)
  # The linker takes from an archive only the files that are called, and so not the other main().
  add_library(stripecast-cli-parts STATIC $<TARGET_OBJECTS:stripecast-cli>)
  target_link_libraries(stripecast-cli-parts PUBLIC stripecast-options)
  file(GLOB collector_sources CONFIGURE_DEPENDS src/collector/*.c)
  list(FILTER collector_sources EXCLUDE REGEX "/main[.]c$")
  add_library(stripecast-collector STATIC ${collector_sources}) # tests and benchmarks link it too
  target_link_libraries(stripecast-collector PUBLIC stripecast-cli-parts PkgConfig::SQLITE)
  add_executable(stripecast-monitor src/collector/main.c)
  target_link_libraries(stripecast-monitor PRIVATE stripecast-collector)
  if(STRIPECAST_CURL)
    pkg_check_modules(CURL IMPORTED_TARGET libcurl>=7.61)
  endif()
  if(STRIPECAST_CURL AND CURL_FOUND)
    target_compile_definitions(stripecast-collector PRIVATE HAVE_CURL)
    target_link_libraries(stripecast-collector PUBLIC PkgConfig::CURL)
  elseif(STRIPECAST_CURL)
    message(NOTICE "libcurl was not found, so stripecast-monitor cannot ask Prometheus.")
  endif()
elseif(STRIPECAST_MONITOR)
  message(NOTICE "SQLite was not found, so stripecast-monitor is not built.")
endif()

if(STRIPECAST_SERVICE)
  pkg_check_modules(SERVICE IMPORTED_TARGET libevent>=2.1 sqlite3>=3.7)
endif()
if(STRIPECAST_SERVICE AND SERVICE_FOUND)
  file(GLOB daemon_sources CONFIGURE_DEPENDS src/daemon/*.c)
  add_executable(stripecastd ${daemon_sources})
  target_link_libraries(stripecastd PRIVATE stripecast-options PkgConfig::SERVICE)
elseif(STRIPECAST_SERVICE)
  message(NOTICE "libevent or SQLite was not found, so stripecastd is not built.")
endif()

if(STRIPECAST_PROBE)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(STRIPECAST_PROBE AND MPI_C_FOUND)
  file(GLOB probe_sources CONFIGURE_DEPENDS src/probe/*.c)
  add_executable(stripecast-probe ${probe_sources})
  target_link_libraries(stripecast-probe PRIVATE stripecast-options MPI::MPI_C)
  target_link_options(stripecast-probe PRIVATE -Wl,--as-needed)
  set(HDF5_PREFER_PARALLEL ON)
  find_package(HDF5 1.10 QUIET COMPONENTS C)
  if(HDF5_FOUND AND HDF5_IS_PARALLEL)
    target_compile_definitions(stripecast-probe PRIVATE HAVE_HDF5)
    target_include_directories(stripecast-probe SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
    target_link_libraries(stripecast-probe PRIVATE ${HDF5_C_LIBRARIES})
  else()
    message(NOTICE "No parallel HDF5 was found, so stripecast-probe will lack --api hdf5.")
  endif()
elseif(STRIPECAST_PROBE)
  message(NOTICE "No MPI was found, so stripecast-probe is not built. Only calibrate needs it.")
endif()

if(STRIPECAST_SLURM)
  add_subdirectory(contrib/slurm)
endif()
include(cmake/Install.cmake)

enable_testing()
add_subdirectory(tests)
add_subdirectory(bench)
add_subdirectory(testbed)
