# The public headers that need no Armadillo. The host library adds its own.
add_library(propense_headers INTERFACE)
target_include_directories(propense_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(propense_headers INTERFACE cxx_std_20)

# All that a plugin needs.
add_library(propense_sdk INTERFACE)
add_library(propense::sdk ALIAS propense_sdk)
target_include_directories(propense_sdk SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROPENSE_ARMADILLO_INCLUDE}> $<BUILD_INTERFACE:${PROPENSE_CBLAS_INCLUDE}>)
target_compile_definitions(propense_sdk INTERFACE
  ARMA_DONT_USE_WRAPPER ARMA_DONT_USE_OPENMP ARMA_DONT_USE_HDF5 ARMA_WARN_LEVEL=0)
target_link_libraries(propense_sdk INTERFACE propense_headers $<BUILD_INTERFACE:${PROPENSE_OPENBLAS}>)

add_subdirectory(numerics)

propense_add_layer(runtime propense_headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_compile_options(propense_runtime PRIVATE -O1)  # it only directs the work
target_compile_definitions(propense_runtime PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(propense_runtime PRIVATE
  Boost::headers Iconv::Iconv ICU::i18n ICU::uc yaml-cpp::yaml-cpp ZLIB::ZLIB ${CMAKE_DL_LIBS})
