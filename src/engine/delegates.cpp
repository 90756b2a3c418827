#include "engine/delegates.hpp"

#include "engine/arrays.hpp"

#include <algorithm>

namespace uthunk::engine {
namespace {

// The property's virtuals, by their distance from AddDelegate.
constexpr int get_slot = -2;
constexpr int add_slot = 0;
constexpr int remove_slot = 1;
constexpr int clear_slot = 2;

template <class Result, class... Arguments>
Result call(Property property, int slot, Arguments... arguments) {
    return virtual_function<Result (*)(const void*, Arguments...)>(
        property.address(), layout().slots.add_delegate + slot)(property.address(), arguments...);
}

} // namespace

std::span<const FScriptDelegate> Multicast::list() const {
    const void* array = is_sparse() ? call<const void*>(property_, get_slot, value_) : value_;
    const TArray header = array != nullptr ? load<TArray>(array) : TArray{};
    return {reinterpret_cast<const FScriptDelegate*>(header.data), static_cast<std::size_t>(header.count)};
}

std::vector<FScriptDelegate> Multicast::bindings() const {
    std::vector<FScriptDelegate> alive;
    std::ranges::copy_if(list(), std::back_inserter(alive),
                         [](const FScriptDelegate& delegate) { return bool(resolve(delegate.object)); });
    return alive;
}

void Multicast::add(const FScriptDelegate& delegate) const {
    if (const auto present = list(); std::ranges::find(present, delegate) != present.end()) {
        return;
    }
    if (is_sparse()) {
        call<void>(property_, add_slot, delegate, owner_, value_);
    } else {
        store(append_zeroed(value_, 1, sizeof delegate, 0), 0, delegate);
    }
}

void Multicast::remove(const FScriptDelegate& delegate) const {
    if (is_sparse()) {
        call<void>(property_, remove_slot, &delegate, owner_, value_);
        return;
    }
    const auto present = list();
    if (const auto found = std::ranges::find(present, delegate); found != present.end()) {
        remove_element(value_, static_cast<std::int32_t>(found - present.begin()), sizeof delegate);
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
