add_executable(advise-call EXCLUDE_FROM_ALL advise_call.c)
target_link_libraries(advise-call PRIVATE stripecast-shared)

add_executable(bare-inflate EXCLUDE_FROM_ALL bare_inflate.c)
target_link_libraries(bare-inflate PRIVATE ZLIB::ZLIB)
add_custom_target(bare-programs DEPENDS bare-inflate)
if(TARGET PkgConfig::DEFLATE)
  add_executable(bare-libdeflate EXCLUDE_FROM_ALL bare_inflate.c)
  target_compile_definitions(bare-libdeflate PRIVATE HAVE_LIBDEFLATE)
  target_link_libraries(bare-libdeflate PRIVATE PkgConfig::DEFLATE)
  add_dependencies(bare-programs bare-libdeflate)
endif()

add_executable(products EXCLUDE_FROM_ALL products.c)
target_link_libraries(products PRIVATE stripecast-core ${CMAKE_DL_LIBS})
add_executable(forecast-step EXCLUDE_FROM_ALL forecast_step.c)
target_link_libraries(forecast-step PRIVATE stripecast-core)

add_executable(service-load EXCLUDE_FROM_ALL service_load.c)
target_link_libraries(service-load PRIVATE stripecast-core)

add_executable(meter-poll EXCLUDE_FROM_ALL meter_poll.c)
target_link_libraries(meter-poll PRIVATE stripecast-core)

add_custom_target(bench-programs)
add_dependencies(bench-programs advise-call bare-programs products forecast-step learner-driver
                 network-driver make-log meter-poll service-load)

if(MPI_C_FOUND)
  add_executable(causes-program EXCLUDE_FROM_ALL causes_program.c)
  target_link_libraries(causes-program PRIVATE MPI::MPI_C)
endif()
