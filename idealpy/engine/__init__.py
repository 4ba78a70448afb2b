"""The toolchain, the build cache and CmdStan runs. Knows no model."""
