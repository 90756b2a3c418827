#include "tools/inspection/search.hpp"

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "engine/names.hpp"

#include <bit>

namespace uthunk::inspection {
namespace {

using engine::Cast;

constexpr std::size_t remembered_names = 1U << 14;
constexpr std::int32_t slots_between_checks = 256;
constexpr std::size_t most_digits = 10;

Search::Kind kind_of_instances(engine::Class type) {
    const std::uint64_t casts = type.cast_flags();
    const std::uint64_t types = bit(Cast::class_object) | bit(Cast::script_struct) | bit(Cast::enumeration);
    // A property is an object in older engines, and shows with its owner.
    return (casts & bit(Cast::function)) != 0   ? Search::Kind::functions
           : (casts & types) != 0               ? Search::Kind::types
           : (casts & bit(Cast::property)) != 0 ? Search::Kind::any
                                                : Search::Kind::instances;
}

} // namespace

Search::Search(std::string_view text, Kind kind, engine::Class type)
    : kind_(kind), type_(engine::make_weak(type)), verdicts_(remembered_names) {
    const std::string all = base::folded_path(text);
    for (std::size_t start = all.find_first_not_of(" \t"); start != std::string::npos;) {
        const std::size_t end = std::min(all.find_first_of(" \t", start), all.size());
        const std::string whole = all.substr(start, end - start);
        start = all.find_first_not_of(" \t", end);
        Word& word = words_.emplace_back();
        word.text = whole.substr(whole.find_last_of("./") + 1);
        word.in_path = word.text != whole ? whole : "";
        const std::size_t digits = word.text.find_last_not_of("0123456789") + 1;
        word.may_end_in_number = !word.text.empty() && (digits == 0 || word.text[digits - 1] == '_') &&
                                 word.text.size() - digits <= most_digits;
        word.head = word.text.substr(0, digits != 0 ? digits - 1 : 0);
        word.is_only_digits = digits == 0;
        for (const char digit : word.text.substr(digits, most_digits)) {
            word.digits = 10 * word.digits + static_cast<unsigned>(digit - '0');
            word.beyond_digits *= 10;
        }
    }
    if (words_.size() > most_words) {
        fail("a search takes up to {} words", most_words);
    }
}

Search::Verdict Search::judge_name(std::uint32_t id) {
    Verdict verdict{id};
    engine::read_name({id, 0}, name_);
    std::ranges::transform(name_, name_.begin(), base::lower_letter);
    for (std::uint8_t bit = 1; const Word& word : words_) {
        const auto set_if = [bit](std::uint8_t& mask, bool holds) { mask |= holds ? bit : std::uint8_t{0}; };
        const std::size_t place = name_.find(word.text);
        set_if(verdict.contains, place != std::string::npos);
        set_if(verdict.ends_with_head, word.may_end_in_number && name_.ends_with(word.head));
        set_if(verdict.is_whole, name_ == word.text);
        set_if(verdict.starts, place == 0);
        bit = static_cast<std::uint8_t>(bit << 1U);
    }
    return verdict;
}

inline const Search::Verdict& Search::verdict_on(std::uint32_t id) {
    Verdict& verdict = verdicts_[id % remembered_names];
    if (verdict.id != id) {
        verdict = judge_name(id);
    }
    return verdict;
}

// Digits after a name must start the number. Digits alone may be anywhere in it.
inline bool Search::fits_number(const Word& word, std::uint32_t number) {
    if (word.beyond_digits == 1) {
        return true;
    }
    for (; number >= word.beyond_digits; number /= 10) {
        if (word.is_only_digits && number % word.beyond_digits == word.digits) {
            return true;
        }
    }
    return number == word.digits && (word.beyond_digits == 10 || number >= word.beyond_digits / 10);
}

inline unsigned Search::words_in(engine::FName name) {
    const Verdict& verdict = verdict_on(name.id);
    unsigned found = verdict.contains;
    for (unsigned open = name.number != 0 ? verdict.ends_with_head & ~found : 0; open != 0;
         open &= open - 1) {
        const auto position = static_cast<unsigned>(std::countr_zero(open));
        found |=
            fits_number(words_[position], static_cast<std::uint32_t>(name.number - 1)) ? 1U << position : 0;
    }
    return found;
}

inline const Search::ClassVerdict& Search::verdict_on(engine::Class type) {
    ClassVerdict& verdict = class_verdicts_[static_cast<std::size_t>(type.index()) % class_verdicts_.size()];
    if (verdict.type != type) {
        verdict = {type, words_in(type.fname()), kind_of_instances(type),
                   !live_type_ || type.derives_from(live_type_)};
    }
    return verdict;
}

inline bool Search::fits_paths(engine::Object object, unsigned words_in_name) const {
    for (unsigned bit = 1; const Word& word : words_) {
        if (!word.in_path.empty() &&
            ((words_in_name & bit) == 0 ||
             base::folded_path(object.path()).find(word.in_path) == std::string::npos)) {
            return false;
        }
        bit <<= 1U;
    }
    return true;
}

void Search::consider(engine::Object object) {
    const unsigned all = (1U << words_.size()) - 1;
    const engine::FName name = object.fname();
    const unsigned in_name = words_in(name);
    const ClassVerdict& of_class = verdict_on(object.type());
    unsigned found = in_name | of_class.words;
    if (found != all && in_name != 0 && of_class.kind == Kind::functions && object.outer()) {
        found |= words_in(object.outer().fname());
    }
    if (found != all || !of_class.is_wanted || (live_type_ && object.is_template())) {
        return;
    }
    const Kind kind = object.is_template() ? Kind::instances : of_class.kind;
    if (kind == Kind::any || (kind_ != Kind::any && kind != kind_) || !fits_paths(object, in_name)) {
        return;
    }
    ++total_;
    const Verdict& verdict = verdict_on(name.id);
    const int closeness = verdict.is_whole != 0 && name.number == 0 ? 0
                          : verdict.starts != 0                     ? 1
                          : in_name != 0                            ? 2
                                                                    : 3;
    const int rank = (object.is_template() ? 16 : 0) + 4 * closeness +
                     (kind == Kind::types       ? 0
                      : kind == Kind::instances ? 1
                                                : 2);
    if ((hits_.size() == most_hits && rank >= hits_.back().rank) || object.is_loading()) {
        return;
    }
    hits_.insert(std::ranges::upper_bound(hits_, rank, {}, &Hit::rank), {rank, engine::make_weak(object)});
    hits_.resize(std::min(hits_.size(), most_hits));
}

bool Search::run_until(std::chrono::steady_clock::time_point deadline) {
    live_type_ = engine::Class(engine::resolve(type_));
    class_verdicts_.fill({});
    const std::int32_t count = type_.serial == 0 || live_type_ ? engine::object_count() : 0;
    while (next_slot_ < count) {
        const std::int32_t end = std::min(count, next_slot_ + slots_between_checks);
        // Objects lie all over the heap, so they are all asked for before the first is read.
        for (std::int32_t slot = next_slot_; slot < end; ++slot) {
            __builtin_prefetch(engine::object_at(slot).address());
        }
        for (; next_slot_ < end; ++next_slot_) {
            if (const engine::Object object = engine::live_object_at(next_slot_)) {
                consider(object);
            }
        }
        if (std::chrono::steady_clock::now() >= deadline) {
            break;
        }
    }
    return next_slot_ >= count;
}

std::vector<engine::FWeakObjectPtr> Search::hits() const {
    std::vector<engine::FWeakObjectPtr> objects;
    std::ranges::transform(hits_, std::back_inserter(objects), &Hit::object);
    return objects;
}

} // namespace uthunk::inspection
