"""One operator's folder under csrc in vllm-ascend."""
