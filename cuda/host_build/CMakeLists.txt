# A source's language holds within one folder's targets, so the same files are CUDA in cuda_build/.
set_source_files_properties(${gpu_kernels} PROPERTIES LANGUAGE CXX)
saltjoin_gpu_build(sj_gpu_host ${gpu_sources} ${gpu_kernels} device.cpp stream.cpp)
