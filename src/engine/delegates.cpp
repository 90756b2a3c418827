#include "engine/delegates.hpp"

#include "engine/arrays.hpp"
#include "engine/features.hpp"
#include "engine/generation.hpp"
#include "engine/names.hpp"

#include <algorithm>
#include <array>

namespace uthunk::engine {
namespace {

// The property's virtuals, by their distance from AddDelegate.
constexpr int get_slot = -2;
constexpr int add_slot = 0;
constexpr int remove_slot = 1;
constexpr int clear_slot = 2;

template <class Result, class... Arguments>
Result call(Property property, int slot, Arguments... arguments) {
    if (layout().slots.add_delegate == 0) {
        require(Feature::sparse_delegates);
    }
    return virtual_function<Result (*)(const void*, Arguments...)>(
        property.address(), layout().slots.add_delegate + slot)(property.address(), arguments...);
}

// A delegate as the engine holds it, with room for a name that preserves case.
using Packed = std::array<std::uint32_t, 5>;

Packed pack(const FScriptDelegate& delegate) {
    Packed packed{};
    store_delegate(packed.data(), delegate);
    return packed;
}

auto same_as(const FScriptDelegate& wanted) {
    return [&wanted](const FScriptDelegate& other) {
        return other.object == wanted.object && same_name(other.function, wanted.function);
    };
}

} // namespace

std::uint32_t delegate_size() {
    return static_cast<std::uint32_t>(sizeof(FWeakObjectPtr)) +
           static_cast<std::uint32_t>(layout().names.size);
}

FScriptDelegate load_delegate(const void* place) {
    return {generation().delegates_hold_pointers() ? make_weak(Object(load<void*>(place)))
                                                   : load<FWeakObjectPtr>(place),
            load_name(place, sizeof(FWeakObjectPtr))};
}

void store_delegate(void* place, const FScriptDelegate& delegate) {
    generation().delegates_hold_pointers() ? store(place, 0, resolve(delegate.object).address())
                                           : store(place, 0, delegate.object);
    store_name(static_cast<std::byte*>(place) + sizeof(FWeakObjectPtr), delegate.function);
}

std::vector<FScriptDelegate> Multicast::list() const {
    const void* array = is_sparse() ? call<const void*>(property_, get_slot, value_) : value_;
    if (array == nullptr) {
        return {};
    }
    const auto header = load<TArray>(array);
    std::vector<FScriptDelegate> all(static_cast<std::size_t>(header.count));
    for (std::size_t index = 0; index < all.size(); ++index) {
        all[index] = load_delegate(header.data + index * delegate_size());
    }
    return all;
}

std::vector<FScriptDelegate> Multicast::bindings() const {
    std::vector<FScriptDelegate> alive;
    std::ranges::copy_if(list(), std::back_inserter(alive),
                         [](const FScriptDelegate& delegate) { return bool(resolve(delegate.object)); });
    return alive;
}

void Multicast::add(const FScriptDelegate& delegate) const {
    if (std::ranges::any_of(list(), same_as(delegate))) {
        return;
    }
    // AddDelegate takes it by value, and how that travels depends on its size.
    if (!is_sparse()) {
        store_delegate(append_zeroed(value_, 1, delegate_size(), 0), delegate);
    } else if (layout().names.preserves_case()) {
        call<void>(property_, add_slot, pack(delegate), owner_, value_);
    } else {
        call<void>(property_, add_slot, delegate, owner_, value_);
    }
}

void Multicast::remove(const FScriptDelegate& delegate) const {
    if (is_sparse()) {
        call<void>(property_, remove_slot, pack(delegate).data(), owner_, value_);
        return;
    }
    const auto present = list();
    if (const auto found = std::ranges::find_if(present, same_as(delegate)); found != present.end()) {
        remove_element(value_, static_cast<std::int32_t>(found - present.begin()), delegate_size());
    }
}

void Multicast::clear() const {
    if (is_sparse()) {
        call<void>(property_, clear_slot, owner_, value_);
    } else {
        free_array(value_);
    }
}

} // namespace uthunk::engine
