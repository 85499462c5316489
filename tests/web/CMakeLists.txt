propense_add_pytest("web: server" test_server.py sklearn pandas)
propense_add_pytest("web: the manual's three jobs" test_manual.py sklearn pandas)

set(PROPENSE_NODE "" CACHE FILEPATH "The Node.js that runs the screen's tests, after `npm ci`")
foreach(name jobs pages)
  if(NOT PROPENSE_NODE)
    add_test(NAME "web: ${name}" COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: needs Node.js")
    set_tests_properties("web: ${name}" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
    continue()
  endif()
  add_test(NAME "web: ${name}" WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -E env PROPENSE_BUILD_DIR=${PROJECT_BINARY_DIR}
            ${PROPENSE_NODE} --test ${name}.test.js)
  set_tests_properties("web: ${name}" PROPERTIES TIMEOUT 1800 COST 100)
endforeach()
