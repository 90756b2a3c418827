#pragma once

// Constructing and destroying the instances of new classes.

#include "builder/references.hpp"
#include "builder/types.hpp"

namespace uthunk::builder {

// Never freed.
struct NewClass {
    engine::Class type;
    const NewClass* parent = nullptr; // the nearest ancestor that is new
    std::shared_ptr<const Lifecycle> lifecycle;
    ReferencePlaces references; // its own and the inherited ones

    void (*base_constructor)(void* initializer) = nullptr;
    void* (*base_destructor)(void* object, std::uint32_t flags) = nullptr;
    std::vector<const void*> vtable;

    std::vector<engine::Function> functions; // those that its maker has given bodies
    bool in_use = false;
};

// Of a class that is linked. Makes its default object.
void open_instances(NewClass& made, const void* vtable, Lifecycle lifecycle);
void set_lifecycle(NewClass& made, Lifecycle lifecycle);
// Gives the default object the values that it would have if it were new.
void reset_defaults(const NewClass& made);

// Copies those properties of `type` in which `defaults` differs from `inherited`, but none that is an
// object's own.
void copy_changed_defaults(engine::Struct type, std::byte* to, const std::byte* defaults,
                           const std::byte* inherited);

// Lends the class its parent's list of references, which only the engine can assemble.
void borrow_token_stream(engine::Class type);

} // namespace uthunk::builder
