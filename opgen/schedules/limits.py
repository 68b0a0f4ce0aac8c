"""The figures that all schedules share. The templates have them too, and `verify` holds both together."""

ALIGN_LENGTH = 512  # elements, so that every dtype starts on a 512-byte boundary
BLOCK_BYTES = 32  # UB is addressed and allocated in these
LANES = 64  # the 4-byte elements of one repeat
MAX_STRIP_PITCH = 255 * 8  # in such elements, since a repeat stride has 8 bits
MIN_CORE_LENGTH = 8192
RESERVED_UB_BYTES = 8192
MAX_BUFFERS = 64
MAX_LIST_LENGTH = 256  # the tiling data has an entry for each member
