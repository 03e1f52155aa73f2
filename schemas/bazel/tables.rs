// Written by scripts/generate/bazel_flags.py. Do not edit.
[
    ("6.5.0", include_str!("6.5.0.toml")),
    ("7.3.1", include_str!("7.3.1.toml")),
    ("7.4.1", include_str!("7.4.1.toml")),
    ("7.5.0", include_str!("7.5.0.toml")),
    ("7.6.1", include_str!("7.6.1.toml")),
    ("7.7.1", include_str!("7.7.1.toml")),
    ("8.7.0", include_str!("8.7.0.toml")),
    ("9.0.0", include_str!("9.0.0.toml")),
]
