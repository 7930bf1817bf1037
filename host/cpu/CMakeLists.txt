saltjoin_module(cpu USES engine LIBRARIES hwy::hwy)
set_property(SOURCE structural_index.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # It includes itself.
