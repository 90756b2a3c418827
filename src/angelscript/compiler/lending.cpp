#include "angelscript/compiler/lending.hpp"

#include "angelscript/compiler/values.hpp"
#include "angelscript/scripts.hpp"

#include <algorithm>
#include <deque>

namespace uthunk::angelscript {
namespace {

using engine::load;
using engine::TArray;

// A long call must not pile up all that it has dropped, so the oldest goes early.
constexpr std::size_t max_waiting = 4096;
constexpr std::size_t max_waiting_elements = std::size_t{1} << 24;

struct Waiting {
    const ValueType* type;
    alignas(8) std::array<std::byte, engine::Set::size_in_memory> value;
};

struct Loans {
    // The last call that borrowed from storage with that hash. A collision only delays a destruction.
    std::array<std::uint64_t, 1024> calls{};
    std::size_t waiting_elements = 0;
    bool is_destroying = false;
    bool has_waiting = false;
};

constinit Loans loans;

std::deque<Waiting>& waiting() {
    static auto& instance = *new std::deque<Waiting>;
    return instance;
}

// A set starts with the array of its elements.
std::uint64_t& last_borrower(const std::byte* container) {
    return loans.calls[load<std::uint64_t>(container) * 0x9E3779B97F4A7C15U >> 54];
}

bool is_lent(const std::byte* container) {
    return load<TArray>(container).data != nullptr && running_call() != 0 &&
           last_borrower(container) == running_call();
}

std::size_t capacity_of(const std::byte* container) {
    return static_cast<std::size_t>(load<TArray>(container).capacity);
}

void destroy_oldest() {
    Waiting& oldest = waiting().front();
    loans.waiting_elements -= capacity_of(oldest.value.data());
    loans.is_destroying = true;
    destroy(*oldest.type, oldest.value.data());
    loans.is_destroying = false;
    waiting().pop_front();
}

// Whether zeroes are a value of it, and what its destruction leaves.
bool is_harmless_when_gone(const ValueType& type) {
    if (type.form == Form::script_struct) {
        return std::ranges::all_of(type.fields,
                                   [](const Field& it) { return is_harmless_when_gone(*it.type); });
    }
    return type.plain ||
           (type.form != Form::text && type.form != Form::pointer && type.form != Form::engine_struct);
}

} // namespace

void lend(const std::byte* container) {
    last_borrower(container) = running_call();
}

void prepare_to_grow(const ValueType& type, std::byte* container) {
    if (const auto slots = load<TArray>(container); slots.count == slots.capacity && is_lent(container)) {
        assign(type, container, container);
    }
}

void prepare_to_remove(const ValueType& type, std::byte* container) {
    constexpr std::uint32_t link_size = 8; // a map chains its free slots through their first bytes
    const ValueType& lent = type.mapped != nullptr ? *type.mapped : *type.element;
    const bool is_overlaid = type.mapped != nullptr && !lent.is_scalar() && type.mapped_offset < link_size;
    if (is_lent(container) && (is_overlaid || !is_harmless_when_gone(lent))) {
        assign(type, container, container);
    }
}

bool destroy_later(const ValueType& type, std::byte* container) {
    if (loans.is_destroying || !is_lent(container)) {
        return false;
    }
    while (waiting().size() >= max_waiting || loans.waiting_elements > max_waiting_elements) {
        destroy_oldest();
    }
    loans.has_waiting = true;
    loans.waiting_elements += capacity_of(container);
    std::swap_ranges(container, container + type.size,
                     waiting().emplace_back(Waiting{&type, {}}).value.data());
    return true;
}

void destroy_lent_storage() {
    for (; loans.has_waiting; loans.has_waiting = !waiting().empty()) {
        destroy_oldest();
    }
}

} // namespace uthunk::angelscript
