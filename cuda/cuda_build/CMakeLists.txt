find_package(CUDAToolkit REQUIRED)

# CMake knows these from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

saltjoin_gpu_build(sj_gpu_cuda ${gpu_sources} ${gpu_kernels} device.cu stream.cu)
target_link_libraries(sj_gpu_cuda PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
set_target_properties(sj_gpu_cuda PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON CUDA_VISIBILITY_PRESET hidden)

# A call of a host function in device code is only a warning, and leaves a kernel that does nothing.
set(options --extended-lambda --Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
target_compile_options(sj_gpu_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
