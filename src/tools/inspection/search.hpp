#pragma once

// Looks through all objects for a few words, a little at a time. Game thread only.

#include "engine/reflection.hpp"

#include <array>
#include <chrono>

namespace uthunk::inspection {

class Search {
public:
    enum class Kind : std::uint8_t { any, instances, types, functions };

    static constexpr std::size_t most_words = 8;
    static constexpr std::size_t most_hits = 100;

    // Each word must be in the object's name or in its class's, or for a function in its owner's. One with a
    // separator must be in the path, and end in the name. `type` may be null. Throws for too many words.
    Search(std::string_view text, Kind kind, engine::Class type);

    // Returns whether it has finished.
    bool run_until(std::chrono::steady_clock::time_point deadline);

    [[nodiscard]] std::size_t total() const { return total_; }
    // The best first. Some may have died since.
    [[nodiscard]] std::vector<engine::FWeakObjectPtr> hits() const;

private:
    struct Word {
        std::string text;
        std::string in_path; // empty unless it has separators
        // The engine keeps the 12 of Drone_12 apart, so a word that could end in such a number is split.
        bool may_end_in_number = false;
        std::string head;
        bool is_only_digits = false;
        std::uint64_t digits = 0;
        std::uint64_t beyond_digits = 1; // ten to the power of their count
    };

    // What holds for a name without its number. Each mask has a bit for each word.
    struct Verdict {
        std::uint32_t id = UINT32_MAX;
        std::uint8_t contains = 0;
        std::uint8_t ends_with_head = 0;
        std::uint8_t is_whole = 0;
        std::uint8_t starts = 0;
    };

    // What holds for a class's instances.
    struct ClassVerdict {
        engine::Class type;
        unsigned words = 0;
        Kind kind = Kind::any; // unless it is a template
        bool is_wanted = false;
    };

    struct Hit {
        int rank;
        engine::FWeakObjectPtr object;
    };

    static bool fits_number(const Word& word, std::uint32_t number);
    Verdict judge_name(std::uint32_t id);
    const Verdict& verdict_on(std::uint32_t id);
    const ClassVerdict& verdict_on(engine::Class type);
    unsigned words_in(engine::FName name);
    [[nodiscard]] bool fits_paths(engine::Object object, unsigned words_in_name) const;
    void consider(engine::Object object);

    std::vector<Word> words_;
    Kind kind_;
    engine::FWeakObjectPtr type_;
    engine::Class live_type_; // during a run
    std::vector<Verdict> verdicts_;
    std::array<ClassVerdict, 64> class_verdicts_{}; // for one run, since a class may die after it
    std::string name_;
    std::int32_t next_slot_ = 0;
    std::size_t total_ = 0;
    std::vector<Hit> hits_; // sorted
};

} // namespace uthunk::inspection
