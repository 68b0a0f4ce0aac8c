"""The figures that all schedules share. The templates have them too, and `verify` holds both together."""

ALIGN_LENGTH = 512  # elements, so that every dtype starts on a 512-byte boundary
BLOCK_BYTES = 32  # UB is addressed and allocated in these
MIN_CORE_LENGTH = 8192
RESERVED_UB_BYTES = 8192
MAX_BUFFERS = 64
