OUT ?= build
FLAGS := -DDEMO_GPU=ON $(if $(V),-DDEMO_NCCL=ON)
ifeq ($(OS),Windows_NT)
FLAGS += -DDEMO_TESTS=OFF
endif
all: $(OUT)
	@cd $(CURDIR) && cmake -B $(OUT) $(FLAGS) \
	  -DDEMO_SIMD=$$SIMD
