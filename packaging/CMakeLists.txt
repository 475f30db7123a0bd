# What is installed, and the Debian package of it.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pendula)
install(TARGETS pendula)
install(TARGETS libpendula_shared EXPORT pendula INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../host/include/pendula.h TYPE INCLUDE)
install(EXPORT pendula NAMESPACE pendula:: FILE pendula-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(pendula-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pendula-config-version.cmake DESTINATION ${package_dir})

# Its paths are relative to the file itself, because the prefix may be chosen only at installation.
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pendula.pc.in pendula.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pendula.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT pendula.1.gz
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:pendula>
            ${CMAKE_CURRENT_SOURCE_DIR}/pendula.1.in pendula.1.gz
    DEPENDS pendula manual.sh pendula.1.in
    VERBATIM)
  add_custom_target(manual ALL DEPENDS pendula.1.gz)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pendula.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME pendula)
install(FILES study.schema.json model.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/pendula)
install(DIRECTORY ../docs/ TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pendula authors")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Flip-time and escape maps, Lyapunov exponents, Poincare sections and energy
errors of mechanisms described in YAML, on CPUs and GPUs, as NetCDF and
figures. It includes the C library and its header.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | clang, libc6-dev, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, opencl-icd, openmpi-bin")
include(CPack)
