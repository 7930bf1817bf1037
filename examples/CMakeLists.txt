cmake_minimum_required(VERSION 3.25)
project(top_products LANGUAGES CXX)

find_package(saltjoin 0.1 REQUIRED)

add_executable(top_products top_products.cpp)
target_link_libraries(top_products PRIVATE saltjoin::saltjoin)
