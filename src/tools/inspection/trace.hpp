#pragma once

// Counts the calls of many functions, and keeps the latest. Game thread only.

#include "tools/inspection/bystander.hpp"

#include <deque>
#include <unordered_map>

namespace uthunk::inspection {

// Counts the game's frames, for traces and watches.
inline constinit std::uint64_t frame_number = 0;

struct TraceOptions {
    static constexpr std::size_t longest_history = 100'000;

    engine::Class type; // these three may be unset
    engine::Object object;
    std::string name; // a part of the function's path, in any letter case
    bool with_arguments = false;
    std::size_t history = 1000;
};

class Trace {
public:
    struct Tally {
        std::string path;
        engine::FWeakObjectPtr function;
        std::uint64_t count = 0;
        bool is_hidden = false;
    };

    struct Call {
        std::uint64_t number; // from 1
        std::uint64_t frame;
        const Tally* tally;
        engine::FName object_name;
        engine::FWeakObjectPtr object;
        std::string arguments;
    };

    explicit Trace(const TraceOptions& options);

    void stop() { bystander_.reset(); }
    // Leaves out, from now on too, each function that has fired and has that text in its path.
    void hide(std::string_view part_of_path);
    // Forgets the counts and the calls, and what is hidden only if it is told to.
    void clear(bool shows_hidden);

    [[nodiscard]] std::size_t function_count() const { return bystander_ ? bystander_->function_count() : 0; }
    // In the order in which they first fired.
    [[nodiscard]] const std::deque<Tally>& tallies() const { return tallies_; }
    [[nodiscard]] const std::deque<Call>& calls() const { return calls_; }

private:
    void note(const plan::Function& function, hooks::HookCall& call);

    bool with_arguments_;
    std::size_t history_;
    std::deque<Tally> tallies_;
    std::unordered_map<std::int32_t, Tally*> by_serial_;
    std::unordered_map<std::string_view, Tally*> by_path_; // a class may be loaded again
    std::deque<Call> calls_;
    std::uint64_t last_number_ = 0;
    std::optional<Bystander> bystander_;
};

} // namespace uthunk::inspection
