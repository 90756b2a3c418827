#pragma once

// The engine makes its subsystems before a mod loads, so uthunk makes those of scripts, ticks them, and ends
// them when their world, game instance or player is gone.

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {

// Makes those of the program's classes that are missing, and ends those that are out of date.
void update_subsystems(Program& program);
void tick_subsystems(Program& program, double seconds);
void end_subsystems(std::string_view mod);
// After a full reload.
void move_subsystems(const std::map<const void*, engine::Object>& successors);

} // namespace uthunk::angelscript
