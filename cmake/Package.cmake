# CPack reads this for each kind of package. A .deb depends on the small libraries, and an archive
# carries them.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_NODEBENCH_BUILD} nodebench bundled /)
endif()
