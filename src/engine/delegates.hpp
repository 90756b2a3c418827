#pragma once

#include "engine/reflection.hpp"

namespace uthunk::engine {

std::uint32_t delegate_size();
FScriptDelegate load_delegate(const void* place);
void store_delegate(void* place, const FScriptDelegate& delegate);

// The bindings of a multicast delegate. A sparse one keeps them elsewhere, under the object that it is in.
// Any other needs neither a property nor an owner.
class Multicast {
public:
    Multicast(Property property, std::byte* value, void* owner)
        : property_(property), value_(value), owner_(owner) {}

    // Those whose object is alive.
    [[nodiscard]] std::vector<FScriptDelegate> bindings() const;
    // Does nothing if it is already there.
    void add(const FScriptDelegate& delegate) const;
    void remove(const FScriptDelegate& delegate) const;
    void clear() const;

private:
    [[nodiscard]] bool is_sparse() const { return property_ && property_.is(Cast::sparse_delegate); }
    [[nodiscard]] std::vector<FScriptDelegate> list() const;

    Property property_;
    std::byte* value_;
    void* owner_;
};

} // namespace uthunk::engine
