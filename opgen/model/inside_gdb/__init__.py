"""What gdb's own Python runs under `run --debug`. It may be as old as 3.8, and has neither opgen nor NumPy.

The runtime's answers, which otherwise go to stdout, come here through a breakpoint. Nothing calls a function of the
stopped program, since that would disturb the model's checks.
"""
