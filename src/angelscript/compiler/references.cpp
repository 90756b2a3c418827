#include "angelscript/compiler/references.hpp"

#include "angelscript/compiler/machine.hpp"
#include "angelscript/compiler/values.hpp"
#include "base/log.hpp"

#include <algorithm>

namespace uthunk::angelscript {

constinit bool has_loans = false;
constinit bool is_watching_references = false;

namespace {

using engine::load;
using engine::TArray;
using Places = std::vector<std::byte*>;

// The lists are searched from end to end, so what nothing refers to is dropped once they have grown this
// much.
constexpr std::size_t slack = 16;

struct Span {
    std::byte* begin = nullptr;
    std::byte* end = nullptr;

    [[nodiscard]] bool holds(const std::byte* address) const { return address >= begin && address < end; }
};

// Storage that a reference may point into. Once nothing does, its container may be gone.
struct Loan {
    const ValueType* type;
    std::byte* container;
    Span storage;
};

struct Orphan {
    const ValueType* type;
    bool is_element; // of a container of that type
    std::vector<std::byte> value;
    Span used;
};

// An element that is referred to, as it was when the scripts last ran.
struct Watch {
    const Loan* loan;
    std::int32_t index;
    std::int32_t count;
    std::vector<std::byte> bytes; // a map's key, or else all of it
    Places places;
};

struct Loop {
    const ValueType* type;
    std::byte* container;
    std::int32_t count;
    bool is_disturbed = false;
};

struct Ledger {
    std::vector<Loan> loans; // a container comes before those within its elements
    std::vector<Orphan> orphans;
    std::vector<Watch> watches;
    std::vector<Loop> loops;
    std::size_t loan_limit = slack;
    std::size_t orphan_limit = slack;
};

Ledger& ledger() {
    static auto& instance = *new Ledger;
    return instance;
}

std::ptrdiff_t stride_of(const ValueType& type) {
    return type.form == Form::array ? std::ptrdiff_t{type.element->size} : type.set_layout.stride;
}

// A set starts with the array of its slots.
Span storage_of(const ValueType& type, const std::byte* container) {
    const auto slots = load<TArray>(container);
    return {slots.data, slots.data + slots.capacity * stride_of(type)};
}

std::int32_t count_of(const ValueType& type, const std::byte* container) {
    return type.form == Form::array ? load<TArray>(container).count : OpenSet(type, container)->count();
}

// The scripts' references, and the ledger's own to containers that lie there.
Places places_into(Span span) {
    Places places = find_script_references(span.begin, span.end);
    const auto add = [&](std::byte*& container) {
        if (span.holds(container)) {
            places.push_back(reinterpret_cast<std::byte*>(&container));
        }
    };
    std::ranges::for_each(ledger().loans, add, &Loan::container);
    std::ranges::for_each(ledger().loops, add, &Loop::container);
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    return places;
}

void move_by(std::byte* place, std::ptrdiff_t distance) {
    engine::store(place, 0, load<std::uintptr_t>(place) + static_cast<std::uintptr_t>(distance));
}

std::ptrdiff_t distance_between(const std::byte* from, const std::byte* to) {
    return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(to) -
                                       reinterpret_cast<std::uintptr_t>(from));
}

Loan* find_loan(const std::byte* storage) {
    const auto found =
        std::ranges::find(ledger().loans, storage, [](const Loan& it) { return it.storage.begin; });
    return found != ledger().loans.end() ? &*found : nullptr;
}

void drop_loan(const Loan* loan) {
    ledger().loans.erase(ledger().loans.begin() + (loan - ledger().loans.data()));
    has_loans = !ledger().loans.empty();
}

void drop_idle_loans() {
    auto& loans = ledger().loans;
    for (std::size_t index = loans.size(); index-- > 0;) {
        if (places_into(loans[index].storage).empty()) {
            drop_loan(&loans[index]);
        }
    }
    ledger().loan_limit = slack + 2 * loans.size();
}

void destroy_orphan(Orphan& orphan) {
    const ValueType& type = *orphan.type;
    destroy(orphan.is_element ? *type.element : type, orphan.value.data());
    if (orphan.is_element && type.mapped != nullptr) {
        destroy(*type.mapped, orphan.value.data() + type.mapped_offset);
    }
}

// Destroying one may make others.
void drop_idle_orphans() {
    for (Orphan& orphan : std::exchange(ledger().orphans, {})) {
        places_into(orphan.used).empty() ? destroy_orphan(orphan)
                                         : ledger().orphans.push_back(std::move(orphan));
    }
    ledger().orphan_limit = slack + 2 * ledger().orphans.size();
}

// Returns its memory, which is zeroed.
std::byte* adopt_element(const ValueType& type) {
    Orphan& orphan = ledger().orphans.emplace_back(
        &type, true, std::vector<std::byte>(static_cast<std::size_t>(stride_of(type))));
    orphan.used = {orphan.value.data(), orphan.value.data() + orphan.value.size()};
    return orphan.value.data();
}

void add_watches(const Loan& loan) {
    const ValueType& type = *loan.type;
    const std::size_t first = ledger().watches.size();
    for (std::byte* place : places_into(loan.storage)) {
        const auto index =
            static_cast<std::int32_t>((load<std::byte*>(place) - loan.storage.begin) / stride_of(type));
        auto& watches = ledger().watches;
        auto watch = std::find_if(watches.begin() + static_cast<std::ptrdiff_t>(first), watches.end(),
                                  [&](const Watch& it) { return it.index == index; });
        if (watch == watches.end()) {
            const std::byte* element = loan.storage.begin + index * stride_of(type);
            watch = watches.insert(
                watch,
                {&loan, index, count_of(type, loan.container), {element, element + type.element->size}, {}});
        }
        watch->places.push_back(place);
    }
}

// Null if the element may be another by now. In an array of the same length it is taken to have been written.
std::byte* find_again(const Watch& watch) {
    const ValueType& type = *watch.loan->type;
    const auto slots = load<TArray>(watch.loan->container);
    if (watch.index >= slots.count ||
        (type.form == Form::map && !OpenSet(type, watch.loan->container)->holds(watch.index))) {
        return nullptr;
    }
    std::byte* element = slots.data + watch.index * stride_of(type);
    const bool is_same = (type.form == Form::array && slots.count == watch.count) ||
                         std::equal(watch.bytes.begin(), watch.bytes.end(), element);
    return is_same ? element : nullptr;
}

} // namespace

void lend(const ValueType& type, std::byte* container) {
    const Loan loan{&type, container, storage_of(type, container)};
    if (Loan* known = find_loan(loan.storage.begin)) {
        *known = loan;
        return;
    }
    if (ledger().loans.size() >= ledger().loan_limit) {
        drop_idle_loans();
    }
    ledger().loans.push_back(loan);
    has_loans = true;
}

Borrowers::Borrowers(const ValueType& type, std::byte* container, bool moves_elements)
    : type_(type), container_(container), storage_(load<TArray>(container).data) {
    disturb_loops(container, 1);
    if (ledger().orphans.size() >= ledger().orphan_limit) {
        drop_idle_orphans();
    }
    if (const Loan* loan = has_loans && moves_elements ? find_loan(storage_) : nullptr) {
        places_ = places_into(loan->storage);
        places_.empty() ? drop_loan(loan) : void();
    }
}

void Borrowers::inserted(std::int32_t index) const {
    if (places_.empty()) {
        return;
    }
    const Span storage = storage_of(type_, container_);
    for (std::byte* place : places_) {
        const bool is_after = distance_between(storage_, load<std::byte*>(place)) >= index * stride_of(type_);
        move_by(place, distance_between(storage_, storage.begin) + (is_after ? stride_of(type_) : 0));
    }
    find_loan(storage_)->storage = storage;
}

void Borrowers::swapped(std::int32_t first, std::int32_t second) const {
    for (std::byte* place : places_) {
        const std::ptrdiff_t index = (load<std::byte*>(place) - storage_) / stride_of(type_);
        move_by(place, (index == first    ? second - first
                        : index == second ? first - second
                                          : 0) *
                           stride_of(type_));
    }
}

bool Borrowers::removing(std::int32_t index) const {
    const std::ptrdiff_t stride = stride_of(type_);
    const Span element{storage_ + index * stride, storage_ + (index + 1) * stride};
    std::byte* kept = nullptr;
    for (std::byte* place : places_) {
        if (element.holds(load<std::byte*>(place))) {
            kept =
                kept != nullptr ? kept : std::copy(element.begin, element.end, adopt_element(type_)) - stride;
            move_by(place, distance_between(element.begin, kept));
        } else if (type_.form == Form::array && load<std::byte*>(place) >= element.end) {
            move_by(place, -stride);
        }
    }
    return kept != nullptr;
}

bool destroy_later(const ValueType& type, std::byte* value) {
    if (ledger().orphans.size() >= ledger().orphan_limit) {
        ledger().orphan_limit = SIZE_MAX;
        drop_idle_orphans();
    }
    // Any word of a struct may be the storage of one of its arrays.
    Span used;
    for (std::uint32_t at = 0; at + 8 <= (type.form == Form::engine_struct ? type.size : 8); at += 8) {
        const Loan* loan = find_loan(load<std::byte*>(value, at));
        if (loan != nullptr && !places_into(loan->storage).empty()) {
            used = {used.begin == nullptr ? loan->storage.begin : std::min(used.begin, loan->storage.begin),
                    std::max(used.end, loan->storage.end)};
        }
        loan != nullptr ? drop_loan(loan) : void();
    }
    if (used.begin == nullptr) {
        return false;
    }
    ledger().orphans.push_back({&type, false, {value, value + type.size}, used});
    std::memset(value, 0, type.size);
    return true;
}

void watch_references() {
    follow_references();
    drop_idle_loans();
    for (const Loan& loan : ledger().loans) {
        // Else the container has been moved as a whole, which only happens to a script's own.
        if (load<TArray>(loan.container).data == loan.storage.begin) {
            add_watches(loan);
        }
    }
    is_watching_references = !ledger().watches.empty();
}

void follow_references() {
    is_watching_references = false;
    for (const Watch& watch : ledger().watches) {
        const ValueType& type = *watch.loan->type;
        std::byte* element = find_again(watch);
        if (element == nullptr) {
            element = adopt_element(type);
            construct_blank(*type.element, element);
            type.mapped != nullptr ? construct_blank(*type.mapped, element + type.mapped_offset) : void();
            raise_at_references(
                watch.places, fmt::format("an element of a {} was removed or moved by the engine or by Lua, "
                                          "while this script held a reference to it",
                                          type.shown));
        }
        for (std::byte* place : watch.places) {
            move_by(place,
                    distance_between(watch.loan->storage.begin + watch.index * stride_of(type), element));
        }
    }
    for (const Watch& watch : ledger().watches) {
        const_cast<Loan*>(watch.loan)->storage = storage_of(*watch.loan->type, watch.loan->container);
    }
    ledger().watches.clear();
}

void end_loans() {
    ledger().loans.clear();
    ledger().watches.clear();
    has_loans = is_watching_references = false;
    while (!ledger().orphans.empty()) {
        drop_idle_orphans();
    }
}

std::uint32_t begin_loop(const ValueType& type, std::byte* container) {
    ledger().loops.push_back({&type, container, count_of(type, container)});
    return static_cast<std::uint32_t>(ledger().loops.size());
}

std::int32_t continue_loop(std::uint32_t loop, std::int32_t index) {
    const auto& [type, container, count, is_disturbed] = ledger().loops[loop - 1];
    if (is_disturbed || count_of(*type, container) != count) {
        fail("the {} was changed during the loop over it; loop over a copy, or by index", type->shown);
    }
    if (type->form == Form::array) {
        return index + 1 < count ? index + 1 : -1;
    }
    return OpenSet(*type, container)->next_slot(index + 1);
}

void end_loop(std::uint32_t loop) {
    ledger().loops.resize(std::min<std::size_t>(ledger().loops.size(), loop - 1));
}

void disturb_loops(const std::byte* value, std::uint32_t size) {
    for (Loop& loop : ledger().loops) {
        loop.is_disturbed |= loop.container >= value && loop.container < value + size;
    }
}

} // namespace uthunk::angelscript
