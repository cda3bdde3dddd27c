# Read when ggml is configured. It does the arithmetic, so it alone is optimised: the rest compiles much sooner without.
add_compile_options(-O3)
