// What a timed launch records for the clock, which is a program of its own.
//
// The file holds one launch after another: a Heading, each Action followed by its API and its file as lines of text,
// and then for each core the number of its steps and those steps.
#pragma once

#include <cstdint>

#include "opgen_model/kernel/abi.h"

namespace opgen_model {

struct Heading {
    int64_t vectorCores, cubeCores; // as launched, which may be more than the chip has
    int64_t blocksAtOnce, vectorsPerBlock;
    int64_t actions, marks;
};

// An operand of a vector call. Strides count blocks, and a size of 0 stands for none.
struct Strided {
    int32_t address, size, blockStride, repeatStride;
};

// All that a call does, but for what changes each time. It has no padding, so that its bytes are its identity.
struct Action {
    enum Kind : int32_t {
        QUEUE, // a call that only keeps the books of a queue or a buffer
        SCALAR, // so many accesses to UB or to the scalar cache
        VECTOR,
        ROUTINE,
        COPY, // to or from this address of GM
        MOVE, // of `length` bytes, among the cube unit's memories
        PRODUCT, // of `repeats` pairs of fractals
        MARK, // its number, for the moment when the pipe has finished all it was given
        WAIT, // for this mark
        FAR_WAIT, // for this mark of another core
        JOIN, // a wait for this mark that takes no time of its own
        FENCE, // the pipe finishes all it was given
        DRAIN, // and here all pipes do
    };
    struct Axis {
        int64_t count, stride;
    };
    const char *api, *file;
    int32_t line;
    Kind kind;
    Pipe pipe;
    int32_t size; // of the widest element
    int32_t repeats, lanes; // those that a repeat covers
    int32_t write, bypass; // of a copy
    Strided operands[3]; // the destination first
    int64_t length; // of a burst
    Axis axes[3]; // along which the bursts repeat
};

struct Step {
    int32_t action;
    int32_t tile; // how often its pipe had taken a buffer from the queue that it took the last one from
    int64_t argument;
};

} // namespace opgen_model
