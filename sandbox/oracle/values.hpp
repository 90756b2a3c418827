// Inventing and describing values of any property.
#pragma once

#include "engine/arguments.hpp"

#include <string>

namespace sandbox {

// SplitMix64, so that a seed means the same with every standard library.
class Random {
public:
    explicit Random(std::int64_t seed) : state_(static_cast<std::uint64_t>(seed)) {}

    std::uint64_t bits() {
        std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
        mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
        mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
        return mixed ^ (mixed >> 31);
    }
    int below(int limit) { return static_cast<int>(bits() % to_size(limit)); }
    bool one_in(int count) { return below(count) == 0; }

    template <class Range>
    const auto& pick(const Range& choices) {
        return choices[bits() % std::size(choices)];
    }

private:
    std::uint64_t state_;
};

// Fills variables that have only been initialised.
void invent(const Variables& variables, Random& random);

// Canonical text that is also a Lua expression. Aborts on a malformed value, naming the function.
std::string describe(const UFunction* function, const Variables& variables);

UFunction* make_random_function(std::int64_t seed);

} // namespace sandbox
