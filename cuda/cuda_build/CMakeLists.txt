find_package(CUDAToolkit REQUIRED)

saltjoin_gpu_build(sj_gpu_cuda ${gpu_sources} ${gpu_kernels} device.cu stream.cu)
target_link_libraries(sj_gpu_cuda PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
set_target_properties(sj_gpu_cuda PROPERTIES CUDA_VISIBILITY_PRESET hidden)

# A call of a host function in device code is only a warning, and leaves a kernel that does nothing.
set(options --extended-lambda --Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
# A fused multiply-add rounds once where the CPU engine rounds twice, and the two engines must agree in every bit.
list(APPEND options --fmad=false)
target_compile_options(sj_gpu_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
