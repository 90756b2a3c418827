// An actor's components are those that were made with it as their outer.
#pragma once

#include "ue4/engine/object.hpp"

#include <span>

namespace sandbox {

void construct_component(const FObjectInitializer& initializer);

// Null if its outer is no actor.
UObject* owner_of_component(UObject* component);

// A scene component becomes the root, or is attached to the root that is there.
void attach_to_root(UObject* actor, UObject* component);

// Where no values are known, a property's flags tell that it holds a part of the actor. The first gives a
// native class's default object the components of its own members, and the second an actor those of its
// Blueprints.
void add_evident_components(UObject* defaults);
void add_blueprint_components(UObject* actor);

// Tells the movement components of a new actor what they move.
void register_components(UObject* actor);

// Oldest first. The collector keeps these alive, and nulls the entries of destroyed ones.
std::span<UObject*> components_of(const UObject* actor);
void forget_components(const UObject* actor);

} // namespace sandbox
