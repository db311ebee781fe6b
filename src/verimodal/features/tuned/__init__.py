"""The tuned CPU path: encoders written as ONNX graphs, with integer matrix products."""
