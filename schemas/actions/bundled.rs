// The descriptions that are built into flaglint.
[
    include_str!("github.toml"),
    include_str!("azure.toml"),
    include_str!("onnxruntime.toml"),
    include_str!("oneflow.toml"),
    include_str!("cuda-toolkit.toml"),
]
