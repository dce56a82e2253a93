// Clocks a chip and plays the far end of its UART. virtual.py loads this.

#include <cstddef>
#include <cstdint>

#include "chip.h"  // A `Chip` that has its pins as members, and `cycle()`.

// Cycle counts, as virtual.py's `Timing` describes them.
struct Timing {
    uint64_t now, sent, answered, busy, worked;
};

struct Board {
    Timing timing{};
    int bit_cycles = 0;
    int heard = -1, wait = 0, byte = 0;  // Of a byte from the chip: its bits, and cycles to the next.
    Chip chip;

    // Runs a cycle, and returns the byte that the chip finishes in it, or -1.
    int cycle() {
        chip.cycle();
        timing.now++;
        if (chip.busy) timing.busy = timing.now;
        timing.worked += chip.busy;
        if (heard < 0) {
            if (chip.tx) return -1;
            if (timing.answered < timing.sent) timing.answered = timing.now;
            heard = 0;
            wait = bit_cycles / 2;
        }
        if (wait--) return -1;
        wait = bit_cycles - 1;
        if (heard++ < 9) {
            byte = byte >> 1 | chip.tx << 7;
            return -1;
        }
        heard = -1;
        return byte;
    }
};

#pragma GCC visibility push(default)
extern "C" {

void board_set_bit_cycles(Board* board, int cycles) {
    board->chip.bit_cycles = board->bit_cycles = cycles;
}

Board* board_open(int bit_cycles, uint64_t half_period_ps) {
    auto* board = new Board;
    board->chip.rx = 1;
    board_set_bit_cycles(board, bit_cycles);
#if VM_TRACE
    board->chip.half_period_ps = half_period_ps;
#endif
    return board;
}

void board_close(Board* board) { delete board; }

const Timing* board_timing(Board* board) { return &board->timing; }

#if VM_TRACE  // Only a board that is compiled for debugging has these.
void board_reset(Board* board) {
    board->chip.rst = 1;
    board->cycle();
    board->chip.rst = 0;
    board->heard = -1;
}

// Starts a waveform dump at `path`, or with no path ends it.
void board_dump(Board* board, const char* path) {
    path ? board->chip.vcd.open(path) : board->chip.vcd.close();
}
#endif

// Sends `size` bytes, then runs until the chip has sent `end`, has gone quiet or has filled `out`.
// `room` must exceed `size`. Returns how many bytes the chip sent.
size_t board_exchange(Board* board, const uint8_t* in, size_t size, uint8_t* out, size_t room,
                      int end) {
    size_t count = 0;
    for (size_t n = 0; n < size; n++)
        for (int frame = in[n] << 1 | 1 << 9; frame; frame >>= 1) {
            board->chip.rx = frame & 1;
            if (frame == 1) board->timing.sent = board->timing.now + board->bit_cycles / 2;
            for (int i = 0; i < board->bit_cycles; i++)
                if (int byte = board->cycle(); byte >= 0) out[count++] = byte;
        }
    for (int quiet = 0; quiet < 64 && count < room; quiet++) {
        if (int byte = board->cycle(); byte >= 0 && (out[count++] = byte) == end) break;
        if (board->chip.busy || board->heard >= 0) quiet = -board->bit_cycles;
    }
    return count;
}
}
