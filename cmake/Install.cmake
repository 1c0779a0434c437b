# What is installed beside the programs. No file names the prefix, so the tree may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS stripecast-shared EXPORT stripecast)
install(DIRECTORY include/stripecast TYPE INCLUDE)
install(EXPORT stripecast NAMESPACE stripecast:: FILE stripecast-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/stripecast)
write_basic_package_version_file(stripecast-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stripecast-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/stripecast)

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/stripecast.pc.in stripecast.pc @ONLY)
configure_file(contrib/modulefiles/stripecast.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stripecast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/stripecast
        RENAME ${PROJECT_VERSION})
install(FILES contrib/bash/stripecast DESTINATION share/bash-completion/completions)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES contrib/slurm/audit.sbatch DESTINATION ${CMAKE_INSTALL_DOCDIR}/contrib/slurm)
if(TARGET stripecastd)
  install(FILES contrib/systemd/stripecastd.service DESTINATION lib/systemd/system)
endif()

# A manual page comes from the program's own help, so the two cannot part.
function(install_program name section summary)
  if(NOT TARGET ${name})
    return()
  endif()
  install(TARGETS ${name})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # for a site's own MPI
  if(NOT CMAKE_CROSSCOMPILING AND NOT STRIPECAST_SANITIZE AND NOT STRIPECAST_FUZZ)
    add_custom_command(TARGET ${name} POST_BUILD VERBATIM COMMAND
      ${PROJECT_SOURCE_DIR}/scripts/manual-page $<TARGET_FILE:${name}> ${section} ${summary})
    install(FILES ${PROJECT_BINARY_DIR}/${name}.${section} OPTIONAL
            DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  endif()
endfunction()

install_program(stripecast 1 "tell jobs how many storage targets to use")
install_program(stripecast-probe 1 "time one access pattern with MPI")
install_program(stripecastd 8 "share storage targets among jobs")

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
        lib/systemd/system share/man share/man/man1 share/man/man8 share/modulefiles
        share/bash-completion share/bash-completion/completions)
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
