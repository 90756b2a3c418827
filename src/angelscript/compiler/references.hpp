#pragma once

// A script's reference to an element of an array or a map follows that element when the container grows or
// others are removed. An element that is removed lasts while something refers to it.
//
// The engine and Lua do not say what they change, so around each call of theirs the elements are compared. A
// script that then refers to one that cannot be found again gets an exception.

#include "angelscript/compiler/value_types.hpp"

namespace uthunk::angelscript {

// Call when a script gets the address of an element.
void lend(const ValueType& type, std::byte* container);

// The references into one container, for the length of one change to it.
class Borrowers {
public:
    // It also ends the loops over the container.
    Borrowers(const ValueType& type, std::byte* container, bool moves_elements = true);

    // Afterwards. A map's `index` is past all its slots.
    void inserted(std::int32_t index) const;
    void swapped(std::int32_t first, std::int32_t second) const;
    // Beforehand. Returns whether it has taken the element over, which must then not be destroyed.
    [[nodiscard]] bool removing(std::int32_t index) const;

private:
    const ValueType& type_;
    std::byte* container_;
    std::byte* storage_;
    std::vector<std::byte*> places_;
};

// For a container or an engine's struct. If something refers into it, takes it over and leaves zeroes.
bool destroy_later(const ValueType& type, std::byte* value);

// False while no reference can point at an element.
extern constinit bool has_loans;
extern constinit bool is_watching_references;

// Before and after code that is no script's. The first may leave is_watching_references false.
void watch_references();
void follow_references();

class EngineVisit {
public:
    EngineVisit() { has_loans ? watch_references() : void(); }
    EngineVisit(const EngineVisit&) = delete;
    EngineVisit& operator=(const EngineVisit&) = delete;
    ~EngineVisit() { is_watching_references ? follow_references() : void(); }
};

// For when no script is running.
void end_loans();

// A range-for. Loops end in the reverse order of their beginning.
std::uint32_t begin_loop(const ValueType& type, std::byte* container);
// The index or slot after `index`, or -1. Throws if the container has changed.
std::int32_t continue_loop(std::uint32_t loop, std::int32_t index);
void end_loop(std::uint32_t loop);
// For a new value as a whole.
void disturb_loops(const std::byte* value, std::uint32_t size);

} // namespace uthunk::angelscript
