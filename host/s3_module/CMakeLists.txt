if(TARGET sj_apache_arrow_s3)
  saltjoin_loaded_module(saltjoin_s3 LIBRARIES sj_apache_arrow_s3)
endif()
