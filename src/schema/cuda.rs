//! CUDA toolkits and their architectures.
