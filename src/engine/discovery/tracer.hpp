#pragma once

// Follows a game's machine code without running it, and says what it does in terms of its arguments.
// Compilers change registers, order and inlining, but not where a value comes from.

#include "engine/discovery/image.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace uthunk::engine::discovery {

// symbol + offset. Symbol 0 is the number zero, so a constant is its offset.
struct Value {
    std::uint32_t symbol = 0;
    std::int64_t offset = 0;

    auto operator<=>(const Value&) const = default;
    [[nodiscard]] bool is_constant() const { return symbol == 0; }
    [[nodiscard]] Value plus(std::int64_t step) const {
        return {symbol, static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) +
                                                  static_cast<std::uint64_t>(step))};
    }
};

struct Trace {
    struct Store {
        Value address;
        Value value;
    };
    struct BitTest {
        Value address; // of the byte that holds the bit
        unsigned bit;

        bool operator==(const BitTest&) const = default;

        // Compilers narrow a test of one bit to its byte, so tests are compared in that form.
        static BitTest of(Value word, std::uint64_t flag);
    };
    struct IndirectCall {
        Value target;
        Value first_argument;
        Value second_argument;
        std::optional<BitTest> guard; // the last one on the way here, if no call lies between
    };
    // Of what was loaded from one address against a constant, or against what was loaded from another.
    struct MaskTest {
        Value address;
        Value mask;
    };
    struct Symbol {
        enum class Kind { unknown, load, table_entry, bits } kind;
        Value operand; // the address loaded from, or the start of a table of pointers
        unsigned shift =
            0; // `bits` are those at that address, moved right by this and perhaps set or flipped
    };

    std::vector<Value> reads; // the addresses
    std::vector<Store> stores;
    std::vector<IndirectCall> indirect_calls; // tail jumps too
    std::vector<BitTest> bit_tests;
    std::vector<MaskTest> mask_tests;
    std::vector<Address> constants; // the addresses that the code takes
    std::vector<Symbol> symbols;
    std::vector<Value> lent; // the addresses that it passes to the functions that it calls itself

    // Counted from 0, in the system's calling convention.
    static Value argument(unsigned index) { return {index + 1, 0}; }
    // The address that `value` was loaded from, if that is what it is.
    [[nodiscard]] std::optional<Value> source_of(Value value) const;
    // Whether `value` was loaded from a variable of the traced function, after a callee could fill that in.
    [[nodiscard]] bool is_filled_variable(Value value) const;
    // The slot, if it calls a virtual function of its first argument.
    [[nodiscard]] std::optional<int> slot_of(const IndirectCall& call) const;
    [[nodiscard]] bool reads_from(Value address) const;
    // The start of the table, if `address` is that of one of its entries.
    [[nodiscard]] std::optional<Address> table_of(Value address) const;
};

struct TraceLimits {
    int call_depth = 0;
    // Where other functions start, for code without unwind data.
    std::span<const Address> boundaries;
};

Trace trace_function(const Image& image, Address entry, const TraceLimits& limits);

} // namespace uthunk::engine::discovery
