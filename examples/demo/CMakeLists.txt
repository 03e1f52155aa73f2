cmake_minimum_required(VERSION 3.21)
project(demo NONE)

option(DEMO_PYTHON "Build the Python bindings" OFF)
option(DEMO_USE_CUDA "Run on the GPU" OFF)
message(STATUS "Python: ${DEMO_PYTHON}, CUDA: ${DEMO_USE_CUDA}")
