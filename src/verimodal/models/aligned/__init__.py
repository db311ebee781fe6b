"""The default model: linear evidence over an aligned vision-language encoder."""
