#pragma once

// The functions and variables of the engine that no vtable or reflected function leads to directly. Each
// is 0 if the game's code does not show it.

#include "engine/ue4/survey.hpp"

namespace uthunk::engine::discovery {

// How a function gets the class whose constructor it calls, if it does as StaticConstructObject_Internal
// does.
enum class ClassArgument : std::uint8_t { none, first, first_in_struct };
ClassArgument class_argument_of(const Image& image, const Layout& layout, Address function);

// StaticConstructObject_Internal, among the callees of SpawnObject and of the users of NewObject's message.
Address find_construction(const Image& image, const Layout& layout, const Landmarks& known);

// UClass::AssembleReferenceTokenStream, by its message about threads and its read of the class's flags.
Address find_token_assembler(const Image& image, const Layout& layout);

// The variable that says which of an item's three lowest flags means Unreachable just now, as in 5.4.
bool could_hold_unreachable_flag(const Image& image, Address variable);
Address find_unreachable_flag(const Image& image, const Layout& layout, const Landmarks& known);

} // namespace uthunk::engine::discovery
