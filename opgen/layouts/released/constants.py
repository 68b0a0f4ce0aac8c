"""The constants that release 0.1.0 gave its shared headers."""

from types import SimpleNamespace

CUT = SimpleNamespace(
    TILE_UNIT=128,
    MAX_TILE_LENGTH=16256,
    MAX_BURSTS=4095,
    MAX_GAP_BYTES=2**32 - 1,
    MIN_ROOM=32,
    ROOMS_TO_TRY=5,
    TRAFFIC_WEIGHT=8,
    BURST_COST=6,
    CALL_COST=400,
    GATHER_COST=6,
    STEP_COST=8000,
)
REDUCE = SimpleNamespace(
    LANES=64,
    MAX_ROWS=255,
    MAX_STRIP_PITCH=255 * 8,
    MAX_STRIP_ROWS=128,
    WIDE_ROW=256,
    EVEN=1.1,
    UNEVEN=1.14,
    CHATTY=21,
    ROW_COST=64,
    SYNC_COST=16000,
    SHARE_COST=128,
)
LISTS = SimpleNamespace(ALL_CORES=0xFFFF, RESULT_LENGTH=128, MIN_SHARE=1024, LONE_FRACTION=8)
