# Another project, which finds the installed library.
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(stripecast 1.0 REQUIRED)
add_executable(forecast ${EXAMPLES}/forecast.c)
target_link_libraries(forecast stripecast::stripecast)
