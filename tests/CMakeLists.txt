# Nothing here is built by default, so that the product builds without the test packages.
add_custom_target(test-programs)
add_custom_target(fuzzers)
add_compile_definitions(FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

function(add_test_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE stripecast-options)
  target_include_directories(${name} PRIVATE .)
  add_dependencies(test-programs ${name})
endfunction()

add_test_program(learner-driver learn/driver.c)
add_test_program(network-driver learn/network_driver.c)
add_test_program(kernel-check learn/kernel_check.c)
add_test_program(make-log darshan/make_log.c)


if(TARGET spank)
  add_test_program(slurmstepd-stand-in stand-ins/slurmstepd.c ../contrib/slurm/spank.c)
  target_include_directories(slurmstepd-stand-in SYSTEM PRIVATE ${SPANK_INCLUDE})
endif()

add_test_program(stripecast-faulty support/faults.c $<TARGET_OBJECTS:stripecast-cli>)
set(faulty_calls -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=write,--wrap=fsync,--wrap=rename)
target_link_options(stripecast-faulty PRIVATE ${faulty_calls})
if(TARGET stripecast-collector)
  add_test_program(stripecast-monitor-faulty support/faults.c ../src/collector/main.c)
  target_link_libraries(stripecast-monitor-faulty PRIVATE stripecast-collector)
  target_link_options(stripecast-monitor-faulty PRIVATE ${faulty_calls})
endif()

# stripecast on a stand-in for BeeGFS's client. It has a folder of its own, to be put on the PATH.
add_test_program(stripecast-on-beegfs support/beegfs_client.c $<TARGET_OBJECTS:stripecast-cli>)
add_test_program(beegfs-create support/beegfs_client.c fs/beegfs_create.c)
foreach(name stripecast-on-beegfs beegfs-create)
  target_link_options(${name} PRIVATE -Wl,--wrap=ioctl,--wrap=access,--wrap=getresuid)
endforeach()
set_target_properties(stripecast-on-beegfs PROPERTIES OUTPUT_NAME stripecast
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/on-beegfs)

foreach(name advise forecast when)
  add_executable(example-${name} EXCLUDE_FROM_ALL ../examples/${name}.c)
  target_link_libraries(example-${name} PRIVATE stripecast-shared)
  add_dependencies(test-programs example-${name})
endforeach()

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  add_library(test-support STATIC EXCLUDE_FROM_ALL support/support.c)
  target_include_directories(test-support PUBLIC .)
  target_link_libraries(test-support PUBLIC stripecast-core PkgConfig::CMOCKA)
  file(GLOB unit_tests CONFIGURE_DEPENDS */test_*.c)
  foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_test_program(${name} ${source})
    target_link_libraries(${name} PRIVATE test-support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  target_link_options(test_drivers PRIVATE -Wl,--wrap=getxattr,--wrap=setxattr)
  target_link_options(test_out_of_memory PRIVATE
                      -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
else()
  add_test(NAME unit-tests-need-cmocka COMMAND false)
endif()

# Each fuzzer is also a test that replays its saved inputs, with any compiler.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${fuzz_sources})
  string(REGEX REPLACE ".*/fuzz_(.*)\\.c" "\\1" name ${source})
  add_test_program(replay-${name} ${source} fuzz/replay.c)
  file(GLOB inputs CONFIGURE_DEPENDS fuzz/${name}/* fixtures/${name}/* fixtures/${name}s/*)
  add_test(NAME replay-${name} COMMAND replay-${name} ${inputs})
  if(STRIPECAST_FUZZ)
    add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${source})
    target_include_directories(fuzz-${name} PRIVATE .)
    target_link_libraries(fuzz-${name} PRIVATE stripecast-core -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${name})
  endif()
endforeach()

file(GLOB bats_tests CONFIGURE_DEPENDS cli/*.bats)
foreach(source ${bats_tests})
  get_filename_component(name ${source} NAME)
  add_test(NAME ${name} COMMAND bats --tap ${source})
  list(APPEND script_tests ${name})
endforeach()

# Debian's scikit-learn belongs to Debian's Python, whichever comes first on the PATH.
add_test(NAME oracles COMMAND sh -c
         "python=\${PYTHON:-/usr/bin/python3}; \"$python\" -c 'import sklearn, xgboost' || exit 77; \
          exec \"$python\" -B -m unittest discover -v"
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/learn)
set_tests_properties(oracles PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(oracles ${script_tests} PROPERTIES ENVIRONMENT
                     "STRIPECAST_BUILD=${PROJECT_BINARY_DIR};OMP_NUM_THREADS=1")
set_tests_properties(${script_tests} PROPERTIES TIMEOUT 600)
# These are mostly arithmetic, which is many times slower under sanitizers. The longest start first.
set_tests_properties(oracles accuracy.bats calibrate.bats calibrate_daily.bats docs.bats
                     forecast.bats forecast_sites.bats kernels.bats probe.bats public_data.bats
                     report.bats simulate.bats study.bats unmeasured.bats
                     PROPERTIES LABELS numerical)
set_tests_properties(oracles calibrate.bats faults.bats run.bats service.bats PROPERTIES COST 1)
