# What is installed beside the programs. No file names the prefix, so the tree may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS stripecast-shared EXPORT stripecast)
install(DIRECTORY include/stripecast TYPE INCLUDE)
install(EXPORT stripecast NAMESPACE stripecast:: FILE stripecast-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/stripecast)
# The C interface only grows, also when a release changes a command and so its first number.
write_basic_package_version_file(stripecast-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/stripecast-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/stripecast)

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/stripecast.pc.in stripecast.pc @ONLY)
configure_file(contrib/modulefiles/stripecast.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stripecast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/stripecast
        RENAME ${PROJECT_VERSION})
install(FILES contrib/bash/stripecast DESTINATION share/bash-completion/completions)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN demo EXCLUDE)
install(PROGRAMS examples/monitor/demo DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples/monitor)
install(DIRECTORY contrib/grafana contrib/prometheus DESTINATION ${CMAKE_INSTALL_DOCDIR}/contrib)
# The manual links to these notes for developers.
file(GLOB notes CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*/README.md)
foreach(note ${notes} bench/README.md testbed/README.md tests/live/README.md)
  get_filename_component(folder ${note} DIRECTORY)
  install(FILES ${note} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()
install(FILES contrib/slurm/audit.sbatch DESTINATION ${CMAKE_INSTALL_DOCDIR}/contrib/slurm)
if(TARGET stripecastd)
  install(FILES contrib/systemd/stripecastd.service DESTINATION lib/systemd/system)
endif()

if(TARGET stripecast-monitor)
  install(FILES contrib/systemd/stripecast-monitor@.service DESTINATION lib/systemd/system)
endif()

foreach(program stripecast stripecast-monitor stripecast-probe stripecastd)
  if(TARGET ${program})
    install(TARGETS ${program})
    # The probe must find the site's own MPI after installation.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()

option(STRIPECAST_MANUAL "Build the manual pages, if scdoc is there" ON)
if(STRIPECAST_MANUAL)
  find_program(SCDOC scdoc)
endif()
if(STRIPECAST_MANUAL AND SCDOC)
  set(pages stripecast.1 stripecast.conf.5 stripecast-probe.1 stripecastd.8 libstripecast.3)
  foreach(page ${pages})
    set(page_source ${PROJECT_SOURCE_DIR}/docs/man/${page}.scd)
    # The rename keeps a failed run from leaving a page that looks up to date.
    add_custom_command(OUTPUT ${page} DEPENDS ${page_source} COMMENT "" VERBATIM
                       COMMAND ${SCDOC} < ${page_source} > ${page}.tmp
                       COMMAND ${CMAKE_COMMAND} -E rename ${page}.tmp ${page})
    string(REGEX MATCH "[0-9]$" section ${page})
    install(FILES ${PROJECT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  endforeach()
  add_custom_target(manual-pages ALL DEPENDS ${pages})
elseif(STRIPECAST_MANUAL)
  message(NOTICE "scdoc was not found, so the manual pages are not built. Their text is in docs/man.")
endif()

set(CPACK_GENERATOR DEB RPM)
set(CPACK_PACKAGE_CONTACT "The stripecast project")
set(CPACK_PACKAGE_VENDOR "The stripecast project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tells jobs how many storage targets to use")
set(CPACK_PACKAGE_DESCRIPTION "stripecast measures a parallel file system, advises and sets layouts,
shares the targets among jobs, and forecasts each job's bandwidth.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
foreach(folder ${CMAKE_INSTALL_LIBDIR}/cmake ${CMAKE_INSTALL_LIBDIR}/pkgconfig lib/systemd
        lib/systemd/system share/man share/man/man1 share/man/man3 share/man/man5 share/man/man8
        share/modulefiles share/bash-completion share/bash-completion/completions)
  list(APPEND CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/${folder}) # other packages own them
endforeach()
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME stripecast-${PROJECT_VERSION})
string(REGEX REPLACE "[^/A-Za-z0-9]" "." source ${PROJECT_SOURCE_DIR})
string(REGEX REPLACE "[^/A-Za-z0-9]" "." binary ${PROJECT_BINARY_DIR})
set(CPACK_SOURCE_IGNORE_FILES "^${source}/(build[^/]*|[.]git|[.][a-z]*_cache)(/|$)" "^${binary}/"
                              /__pycache__/)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
