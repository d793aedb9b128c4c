find_package(Eigen3 REQUIRED NO_MODULE)

warpglass_library(estimators
  SOURCES cuda_work.cpp fista.cpp ica.cpp ica_cpu.cpp ica_cuda.cpp kernels_simd.cpp lasso.cpp lasso_cpu.cpp
          lasso_cuda.cpp location_model.cpp matrix_view.cpp ica_rounds.cpp locate.cpp
  USES warpglass_signal warpglass_gpu
  PRIVATE_USES warpglass_highway Eigen3::Eigen)
warpglass_kernels(warpglass_estimators estimator_kernels.cu)

warpglass_tests(estimators SOURCES estimators_test.cpp USES warpglass_estimators NEEDS emulated_gpu)
