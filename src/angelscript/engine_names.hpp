#pragma once

// What the editor knows from metadata and a shipped game does not: default arguments and the names for
// scripts. engine_names.txt has them. Letter case is ignored throughout.

#include "angelscript/scripts.hpp"
#include "engine/reflection.hpp"

#include <map>
#include <optional>

namespace uthunk::angelscript {

// The other names of "Class", "Class.Function", "Class.Component" or "Enum.Value".
std::vector<std::string> aliases_of(std::string_view path);
// All that scripts may call it: "K2_GetPawn", "GetPawn" and "GetControlledPawn".
std::vector<std::string> names_of(engine::Function function);
// Pairs of a further name and a stored one. The channels that the game's own settings name are among them,
// or the project's if the game has no collision settings at all.
std::vector<std::pair<std::string, std::string>> enum_aliases(engine::Object enumeration,
                                                              const Channels& of_project);

// As the file has it: a number, `true`, an enumerator, a quoted text, numbers in brackets, or nothing for the
// zero value.
std::optional<std::string_view> default_argument(engine::Function function, std::string_view param);
// Whether its result is of the class that it is given.
bool has_typed_result(engine::Function function);
// Without those of its ancestors. A dump lists none, so the file adds some.
std::vector<engine::Class> interfaces_of(engine::Class type);
// Those of EKeys.
const std::vector<std::string_view>& key_names();

// The text of an embedded file, by its path within this folder.
std::vector<std::pair<std::string_view, std::string_view>> embedded_files();

} // namespace uthunk::angelscript
