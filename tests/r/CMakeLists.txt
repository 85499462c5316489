if(NOT TARGET propense_r)
  add_test(NAME "r: the package" COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: needs R, and no sanitizer")
  set_tests_properties("r: the package" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
  return()
endif()

set(in_build ${CMAKE_COMMAND} -E env PROPENSE_HOME=${PROJECT_BINARY_DIR} LC_ALL=C.UTF-8)
add_test(NAME "r: R CMD check, with the package's tests"
  COMMAND ${in_build} sh ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROPENSE_R}
          ${PROJECT_SOURCE_DIR}/hosts/r)
set(run_script ${in_build} R_LIBS=${PROJECT_BINARY_DIR}/r ${PROPENSE_R} --no-echo)
add_test(NAME "r: the vignette and the manual's examples"
  COMMAND ${run_script} --file=${CMAKE_CURRENT_SOURCE_DIR}/job.R --args ${PROJECT_SOURCE_DIR})
add_test(NAME "r: released fits"
  COMMAND ${run_script} --file=${CMAKE_CURRENT_SOURCE_DIR}/release.R --args ${PROJECT_SOURCE_DIR})
set_tests_properties("r: R CMD check, with the package's tests" PROPERTIES TIMEOUT 900 COST 60)
