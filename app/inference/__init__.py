"""The model bundle and the two-stage pipeline, on ONNX Runtime alone."""
