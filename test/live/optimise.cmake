# Read when ggml is configured. It does the arithmetic, so it alone is optimised: the rest compiles much sooner without.
add_compile_options(-O3)

# These have many small files that spend their time on the same headers.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL
  set_target_properties llama-common server-context llama-server-impl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
# These two clash with the others' names.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL
  set_source_files_properties common/json.cpp common/chat-tts-norm.cpp
  TARGET_DIRECTORY llama-common PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
